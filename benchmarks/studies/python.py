"""A warm call from Python, beside the same call from Java and hand-tuned SciPy.

Usage: python.py [ROUNDS [ROWS]], with a Python that has the package installed.

Java's side is JMH, in a JVM of its own. SciPy runs in this process. The sides take turns, and each
ratio is the median of those within a round.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import leverage
import numpy as np
from product import header, row

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("peers", "suite")]

import tuned  # noqa: E402
from sides import Array, Jvm, Timing, let_threads_sleep, time_call  # noqa: E402

# The problem of ScoresBenchmark.
DIMENSION, SCALE, LAMBDA = 8, 2.0, 1e-4
WINDOW = 2.0


def in_process(call: Callable[[], Array]) -> Timing:
    let_threads_sleep()
    return time_call(call, WINDOW)


def measure(jvm: Jvm, rounds: int, n: int) -> dict[str, Array]:
    """The seconds of each side in each round, after a round that warms them up."""
    x = jvm.normal(n, DIMENSION)
    sides: dict[str, Callable[[], Timing]] = {
        "Python": lambda: in_process(
            lambda: leverage.scores(x, length_scale=SCALE, lam=LAMBDA, backend="cpu")
        ),
        "Java": lambda: jvm.time("ScoresBenchmark.exact", WINDOW, WINDOW / 4, n=n, backend="CPU"),
        "hand-tuned SciPy": lambda: in_process(lambda: tuned.scores(x, SCALE, LAMBDA)),
    }
    answers = [np.asarray(side().answer) for side in sides.values()]
    for answer in answers[1:]:
        np.testing.assert_allclose(answer, answers[0], rtol=1e-9)
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for turn in range(rounds):
        for name in list(sides)[:: -1 if turn % 2 else 1]:
            seconds[name].append(sides[name]().seconds)
    return {name: np.array(values) for name, values in seconds.items()}


def main(rounds: int = 9, n: int = 4000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        jvm = Jvm(Path(scratch))
        try:
            seconds = measure(jvm, rounds, n)
        finally:
            jvm.close()
    header([f"n = {n:,}", "Seconds", "Python's time over this", "Range", "Target"])
    row("Python", f"{np.median(seconds['Python']):.4f}", "", "", "")
    for name, limit in (("Java", 1.05), ("hand-tuned SciPy", 1)):
        ratios = seconds["Python"] / seconds[name]
        row(
            name,
            f"{np.median(seconds[name]):.4f}",
            f"{np.median(ratios):.3f}",
            f"{ratios.min():.3f} to {ratios.max():.3f}",
            f"under {limit}: {'met' if np.median(ratios) < limit else 'missed'}",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
