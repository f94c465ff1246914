"""Matérn 3/2 scores on a line, by the textbook smoother of Rauch, Tung and Striebel.

It is slow, and serves as a reference where no dense matrix fits. It works on the covariances of
the function and its derivative, in the widest floating-point type that NumPy has.
"""

import numpy as np
from numpy.typing import NDArray


def scores(x: NDArray[np.float64], scale: float, lam: float) -> NDArray[np.float64]:
    """The posterior variance at each point, over the noise n lambda."""
    order = np.argsort(x)
    steps = np.diff(x[order].astype(np.longdouble), prepend=x.min()) * np.sqrt(3) / scale
    noise, unit = np.longdouble(len(x) * lam), np.eye(2, dtype=np.longdouble)
    moves = np.exp(-steps)[:, None, None] * (unit + steps[:, None, None] * [[1, 1], [-1, -1]])
    predicted, filtered = np.empty_like(moves), np.empty_like(moves)
    p = unit
    for i, move in enumerate(moves):
        p = predicted[i] = unit + move @ (p - unit) @ move.T
        p = filtered[i] = p - np.outer(p[0], p[0]) / (p[0, 0] + noise)
    result = np.empty(len(x))
    result[order[-1]] = p[0, 0] / noise
    for i in range(len(x) - 2, -1, -1):
        (a, b), (c, d) = predicted[i + 1]
        gain = filtered[i] @ moves[i + 1].T @ np.array([[d, -b], [-c, a]]) / (a * d - b * c)
        p = filtered[i] + gain @ (p - predicted[i + 1]) @ gain.T
        result[order[i]] = p[0, 0] / noise
    return result
