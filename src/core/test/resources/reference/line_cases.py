"""Writes line.csv: scores of 60 points that crowd towards 0, in 60-digit arithmetic."""

from pathlib import Path

import mpmath as mp

mp.mp.dps = 60
POINTS = [(mp.mpf(i) / 64) ** 4 for i in range(60)]


def matern(nu: float, distance: mp.mpf) -> mp.mpf:
    t = mp.sqrt(2 * mp.mpf(nu)) * distance
    return [1, 1 + t, 1 + t + t * t / 3][int(nu)] * mp.exp(-t)


def main() -> None:
    n = len(POINTS)
    lines = ["nu,lambda,row,score"]
    for nu in (0.5, 1.5, 2.5):
        k = mp.matrix([[matern(nu, abs(x - y)) for y in POINTS] for x in POINTS])
        for lam in (1e-16, 1e-10, 1e-4, 1e6):
            mu = n * mp.mpf(lam)
            inverse = mp.inverse(k + mu * mp.eye(n))
            for i in (0, 3, 17, 59):
                lines.append(f"{nu},{lam},{i + 1},{mp.nstr(1 - mu * inverse[i, i], 20)}")
    Path(__file__).with_name("line.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
