"""Writes spectral-extremes.csv, minimiser.csv, tail-ratio.csv and valleys.csv beside this file.

Needs mpmath and SciPy. Every integral is taken over the frequency, from the definitions.
"""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import mpmath as mp  # type: ignore[import-untyped,unused-ignore]
from scipy.integrate import quad  # type: ignore[import-untyped,unused-ignore]

mp.mp.dps = 25
INF = math.inf


def write(name: str, header: str, rows: Iterable[tuple[Any, ...]]) -> None:
    lines = [",".join(repr(float(v)) for v in row) for row in rows]
    Path(__file__).with_name(name).write_text("\n".join([header, *lines, ""]))


def log_q(order: float, d: int) -> Callable[[Any], Any]:
    """The Matern or Gaussian spectrum with length scale 1."""
    nu, half = mp.mpf(order), mp.mpf(d) / 2
    if order == INF:
        return lambda w: half * mp.log(2 * mp.pi) - w * w / 2
    c = half * mp.log(4 * mp.pi) + mp.loggamma(nu + half) - mp.loggamma(nu)
    c += nu * mp.log(2 * nu)
    return lambda w: c - (nu + half) * mp.log(2 * nu + w * w)


def sphere(d: int) -> Any:
    return 2 * mp.pi ** (mp.mpf(d) / 2) / mp.gamma(mp.mpf(d) / 2)


def log_d(nu: float, d: int, log_lambda: float) -> Any:
    spectrum = log_q(nu, d)

    def height(x: Any) -> Any:
        z = log_lambda - spectrum(mp.exp(x))
        return d * x - (z if z > 99 else mp.log1p(mp.exp(z)))

    low, high = mp.mpf(-20), mp.mpf(2e4 if nu < INF else 10)
    for _ in range(90):
        a, b = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (a, high) if height(a) < height(b) else (low, b)
    top = height(low)
    cuts = [low]
    for side in (-1, 1):
        step = mp.mpf(1e-5)
        while height(low + side * step / 2) > top - 55:
            cuts.append(low + side * step)
            step *= 2
    # The knee, where q = lambda, is sharp in many dimensions and may lie far from the peak.
    low, high = min(cuts), max(cuts)
    for _ in range(90):
        knee = (low + high) / 2
        low, high = (knee, high) if spectrum(mp.exp(knee)) > log_lambda else (low, knee)
    near = (low + side * 1e-5 * 2**k for side in (-1, 1) for k in range(22))
    cuts += [x for x in near if min(cuts) < x < max(cuts)]
    total = mp.quad(lambda x: mp.exp(height(x) - top), sorted(cuts), method="gauss-legendre")
    return d * mp.log(2 * mp.pi) - mp.log(sphere(d) * total) - top


def minimiser(nu: float, d: int, lam: float, x: float) -> Any:
    spectrum, v = log_q(nu, d), mp.mpf(d) / 2

    def wave(w: Any) -> Any:
        mean = mp.hyp0f1(v, -((w * x) ** 2) / 4)
        return w ** (d - 1) * mean / (1 + lam * mp.exp(-spectrum(w)))

    total = mp.quad(wave, mp.linspace(0, 24, 25), method="gauss-legendre")
    if nu < INF:
        total += mp.quadosc(wave, [24, mp.inf], omega=x)
    return total * sphere(d) / (2 * mp.pi) ** d * mp.exp(log_d(nu, d, math.log(lam)))


def whole_tail(nu: float, d: int, lam: float) -> Any:
    """The tail ratio at epsilon = 0, by Parseval's theorem."""
    spectrum = log_q(nu, d)
    total = mp.quad(
        lambda w: w ** (d - 1) / (1 + lam * mp.exp(-spectrum(w))) ** 2,
        [*mp.linspace(0, 24, 25), 99, 1e3, mp.inf if nu < INF else 2e3],
    )
    return total * sphere(d) / (2 * mp.pi) ** d * mp.exp(log_d(nu, d, math.log(lam))) / lam


def valley(d: int, steep: float, shift: float, lam: float) -> float:
    """D for R = 1 + steep (w1 - shift)^2, Q = |w|^4 and gamma = 2."""

    def pieces(f: Callable[[float], float], cuts: list[float]) -> float:
        return sum(quad(f, a, b, epsabs=1e-17, epsrel=1e-13)[0] for a, b in pairwise(cuts))

    def across(x: float) -> float:
        r = 1 + steep * (x - shift) ** 2
        return pieces(
            lambda y: y ** (d - 2) / (1 + lam * (r + (x * x + y * y) ** 2) ** 2),
            [0, 1, 3, 10, 30, 100, 1e3, INF],
        )

    steps = [4.0**k for k in range(-5, 7)]
    cuts = sorted([-INF, INF, shift, *(shift + s * k for k in steps for s in (-1, 1))])
    return (2 * math.pi) ** d / float(sphere(d - 1)) / pieces(across, cuts)


write(
    "spectral-extremes.csv",
    "nu,dimension,log_lambda,log_D",
    (
        (nu, d, log, log_d(nu, d, log))
        for nu in (0.05, 3.7, 200, INF)
        for d in (1, 500, 10000)
        for log in (-2000, -5, 690)
    ),
)
write(
    "valleys.csv",
    "dimension,steep,shift,lambda,D",
    (
        (d, steep, shift, lam, valley(d, steep, shift, lam))
        for d, steep, shift in ((2, 1, 3), (2, 1e6, 0), (2, 1e4, 2), (3, 1, 1), (3, 1e3, 0))
        for lam in (1e-6, 0.1)
    ),
)
KERNELS = ((0.5, 2), (1.2, 3), (2.5, 10), (INF, 1), (INF, 2), (INF, 7), (INF, 50))
write(
    "tail-ratio.csv",
    "nu,dimension,lambda,ratio",
    ((nu, d, 0.01, whole_tail(nu, d, 0.01)) for nu, d in KERNELS[:6]),
)
write(
    "minimiser.csv",
    "nu,dimension,lambda,radius,f",
    ((nu, d, 0.01, x, minimiser(nu, d, 0.01, x)) for nu, d in KERNELS for x in (0.4, 2.5)),
)
