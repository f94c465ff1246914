"""Slow, plain reference values for docs/mathematics.md. Needs numpy, scipy and mpmath.

Run it to rewrite the CSV files beside it. nu = inf stands for the Gaussian kernel.
"""

import csv
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import inf
from pathlib import Path

import mpmath as mp
import numpy as np
from scipy.integrate import quad

mp.mp.dps = 50
Point = Sequence[float]
Polynomial = Callable[[float, float], float]


def kernel(nu: float, r: mp.mpf) -> mp.mpf:
    """k at distance r, measured in length scales."""
    if nu == inf:
        return mp.exp(-(mp.mpf(r) ** 2) / 2)
    if r == 0:
        return mp.mpf(1)
    v = mp.mpf(nu)
    t = mp.sqrt(2 * v) * r
    return 2 ** (1 - v) / mp.gamma(v) * t**v * mp.besselk(v, t)


def gram(nu: float, scale: float, xs: Sequence[Point], ys: Sequence[Point]) -> mp.matrix:
    return mp.matrix(
        [[kernel(nu, mp.norm(mp.matrix(x) - mp.matrix(y)) / scale) for y in ys] for x in xs]
    )


def scores(nu: float, scale: float, lam: float, xs: Sequence[Point]) -> list[mp.mpf]:
    k, n = gram(nu, scale, xs, xs), len(xs)
    hat = k * (k + n * mp.mpf(lam) * mp.eye(n)) ** -1
    return [hat[i, i] for i in range(n)]


def leverage(
    nu: float, scale: float, lam: float, xs: Sequence[Point], ws: Point, zs: Sequence[Point]
) -> list[mp.mpf]:
    inverse = (gram(nu, scale, xs, xs) + mp.diag([mp.mpf(lam) / w for w in ws])) ** -1
    columns = (gram(nu, scale, xs, [z]) for z in zs)
    return [(1 - (k.T * inverse * k)[0]) / lam for k in columns]


def transform(nu: float, scale: float, d: int) -> Callable[[mp.mpf], mp.mpf]:
    """The kernel's Fourier transform as a function of the frequency's norm."""
    half, length = mp.mpf(d) / 2, mp.mpf(scale)
    if nu == inf:
        return lambda r: (2 * mp.pi * length**2) ** half * mp.exp(-((length * r) ** 2) / 2)
    v = mp.mpf(nu)
    kappa2 = 2 * v / length**2
    c = 2**d * mp.pi**half * mp.gamma(v + half) / mp.gamma(v) * kappa2**v
    return lambda r: c / (kappa2 + r * r) ** (v + half)


def spectral(nu: float, scale: float, d: int, lam: float) -> mp.mpf:
    """D(lambda), by quadrature over log frequency."""
    q, half = transform(nu, scale, d), mp.mpf(d) / 2

    def integrand(t: mp.mpf) -> mp.mpf:
        value = q(mp.exp(t))
        return mp.exp(d * t) * value / (lam + value) * scale**d * max(lam, 1)

    last = 8 if nu == inf else 400
    cuts = [-80, -20, -8, *np.arange(-4, 8, 0.25), 8, 10, 12, 16, 20, 24, 32, 64, 128, 400]
    with mp.workdps(25):
        area = mp.quad(integrand, [t - mp.log(scale) for t in cuts if t <= last])
    sphere = 2 * mp.pi**half / mp.gamma(half)
    return (2 * mp.pi * scale) ** d * max(lam, 1) / (sphere * area)


def q0(nu: float, scale: float, d: int) -> mp.mpf:
    v, half = mp.mpf(nu), mp.mpf(d) / 2
    a = d / (2 * v + d)
    c = transform(nu, scale, d)(0) * (2 * v / mp.mpf(scale) ** 2) ** (v + half)
    ball = mp.pi**half / mp.gamma(half + 1)
    return c**a * ball * mp.pi * a / mp.sin(mp.pi * a) / (2 * mp.pi) ** d


def plane_mean(f: Polynomial) -> float:
    """(2 pi)^-2 times the integral of f over the plane, to about 1e-11."""

    def ray(angle: float) -> float:
        c, s = np.cos(angle), np.sin(angle)

        def integrand(t: float) -> float:
            return np.exp(2 * t) * f(np.exp(t) * c, np.exp(t) * s)

        return quad(integrand, -25, 40, points=range(-4, 10), epsabs=0, epsrel=1e-12, limit=400)[0]

    angles = np.linspace(0, 2 * np.pi, 256, endpoint=False)
    return float(np.mean([ray(angle) for angle in angles]) / (2 * np.pi))


POINTS = [(0, 0), (0.25, 0.5), (1, -0.5), (1.125, -0.5), (-2, 0.75), (0.5, 0.5), (0.5, 0.5),
          (3, 3), (-0.75, -1.25), (0.125, 0), (2, 0.25), (-6, 5)]  # fmt: skip
WEIGHTS = [w / 32 for w in (1, 2, 3, 4, 1, 2, 3, 4, 5, 1, 2, 4)]
QUERIES = [(0, 0), (0.3125, 0.25), (2.5, -1), (40, 40)]
POLYNOMIALS: list[tuple[str, Polynomial, str, Polynomial, float]] = [
    ("1", lambda x, y: 1, "w1^4 + w2^4", lambda x, y: x**4 + y**4, 1),
    ("1", lambda x, y: 1, "w1^2 + w1*w2 + 4*w2^2", lambda x, y: x * x + x * y + 4 * y * y, 2),
    ("1 + w1^2 + w2^2", lambda x, y: 1 + x * x + y * y,
     "w1^4 + w1^2*w2^2 + w2^4", lambda x, y: x**4 + (x * y) ** 2 + y**4, 1),
]  # fmt: skip


def write(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(header.split())
        table.writerows([mp.nstr(v, 17) if isinstance(v, mp.mpf) else v for v in r] for r in rows)


def main() -> None:
    orders = [0.5, 1.2, 1.5, 2.5, inf]
    write("points.csv", "x y weight", ((*p, w) for p, w in zip(POINTS, WEIGHTS)))
    write("kernel.csv", "nu r value", (
        (nu, r, kernel(nu, r))
        for nu, r in product([0.1, 0.75, 1, 2, 2.500000001, 7.3, 50, 200, *orders],
                             [0, 1e-16, 1e-8, 1e-3, 0.3, 1, 2, 10, 30])))  # fmt: skip
    write("scores.csv", "nu length_scale lambda row score", (
        (nu, 1.5, lam, i + 1, score)
        for nu, lam in product(orders, [1e-6, 1e-2, 1e8])
        for i, score in enumerate(scores(nu, 1.5, lam, POINTS))))  # fmt: skip
    write("weighted-leverage.csv", "nu length_scale lambda x y leverage", (
        (nu, 1.5, lam, *z, value)
        for nu, lam in product(orders, [1e-4, 1e-1])
        for z, value in zip(QUERIES, leverage(nu, 1.5, lam, POINTS, WEIGHTS, QUERIES))))  # fmt: skip
    write("spectral.csv", "nu length_scale dimension lambda D", (
        (nu, 0.75, d, lam, spectral(nu, 0.75, d, lam))
        for nu, d, lam in product([0.1, 0.5, 1.2, 2.5, inf], [1, 2, 3, 10, 50],
                                  [1e-14, 1e-6, 1e-2, 1e4])))  # fmt: skip
    write("q0.csv", "nu length_scale dimension q0", (
        (nu, 0.75, d, q0(nu, 0.75, d)) for nu, d in product(orders[:-1], [1, 2, 3, 10])))  # fmt: skip
    write("polynomial.csv", "R Q gamma lambda D q0", (
        (r_text, q_text, g, lam,
         f"{1 / plane_mean(lambda x, y: 1 / (1 + lam * (r(x, y) + q(x, y)) ** g)):.11g}",
         f"{plane_mean(lambda x, y: 1 / (1 + q(x, y) ** g)):.11g}")
        for (r_text, r, q_text, q, g), lam in product(POLYNOMIALS, [1e-6, 1e-1])))  # fmt: skip


if __name__ == "__main__":
    main()
