"""Approximate scores against exact ones, and against another release at its accuracy.

Usage: approximate.py LAUNCHER [DATA], where LAUNCHER is the other release's bin/leverage.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from product import Array, build, errors, header, leverage, outlier_sets, regression_sets, row
from shapes import normal

# nu, length scale, d and lambda, each on 6,000 normal points.
GENERATED = [
    (0.5, 1, 1, 1e-6),
    (0.5, 1, 3, 1e-3),
    (0.5, 1, 3, 1e-5),
    (1.5, 1, 3, 1e-4),
    (1.5, 2, 8, 1e-4),
]


def cases(data: Path | None) -> Iterator[tuple[str, Array, list[object]]]:
    for nu, scale, d, lam in GENERATED:
        x = normal(6000, d)
        options: list[object] = ["--nu", nu, "--length-scale", scale, "--lambda", lam]
        yield f"normal, ν = {nu}, l = {scale}, d = {d}, λ = {lam:g}", x, options
    if data is not None:
        for name, x, _ in [*outlier_sets(data), *regression_sets(data)]:
            if 4000 <= len(x) <= 21000:
                yield name, x, []
                yield f"{name}, standardised, λ = 1e-5", x, ["--standardize", "--lambda", 1e-5]


def main(other: Path, data: Path | None) -> None:
    build()
    build(other)
    header(["Points", "Rows", "Exact", "Other release", "At its accuracy", "By default"])
    for name, x, options in cases(data):
        exact = leverage("scores", x, *options)
        line = [*options, "--method", "approximate"]
        before = leverage("scores", x, *line, launcher=other)
        median, tail = errors(before.columns[:, 0], exact.columns[:, 0])
        runs = [
            before,
            leverage("scores", x, *line, "--accuracy", max(median, tail / 8)),
            leverage("scores", x, *line),
        ]
        cells = [run.summary(exact.columns[:, 0]) for run in runs]
        row(name, f"{len(x):,}", f"{exact.seconds:.1f} s", *cells)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if len(sys.argv) > 2 else None)
