"""Data, plain formulas to compare with, and ways to run other processes."""

import io
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

CHECKOUT = Path(__file__).resolve().parents[3]


def normal(n, d, seed=0):
    return np.random.default_rng(seed).standard_normal((n, d))


def target(x):
    return 5 + np.sin(2 * x[:, 0]) + 0.1 * normal(len(x), 1, seed=9)[:, 0]


def frame(x):
    return pd.DataFrame(x, columns=["größe", "b", "c d"])


def hat(k, lam):
    """The diagonal of K (K + n lam I)^-1."""
    return np.diag(np.linalg.solve(k + len(k) * lam * np.eye(len(k)), k))


def command(*words):
    """The table that the command line prints."""
    done = subprocess.run([CHECKOUT / "bin/leverage", *map(str, words)], capture_output=True)
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.BytesIO(done.stdout), float_precision="round_trip")


def python(code, *, status=0, **environment):
    """What a new interpreter prints. It must end by itself, and write no errors."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert (done.returncode, done.stderr) == (status, ""), done.stdout + done.stderr
    return done.stdout.strip()
