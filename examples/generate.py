"""Writes the guide's tables beside this file. It needs NumPy."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray


def write(name: str, **columns: ArrayLike) -> None:
    table = np.column_stack(list(columns.values()))
    path = Path(__file__).with_name(name)
    np.savetxt(path, table, "%.5g", ",", header=",".join(columns), comments="")


def pump(random: np.random.Generator) -> None:
    """Pressure follows speed, except in the last four rows."""
    speed = random.uniform(1000, 3000, 400)
    pressure = (speed / 1000) ** 2 + random.normal(0, 0.15, 400)
    speed[-4:] = 1300, 1800, 2300, 2800
    pressure[-4:] = 5.0, 7.5, 2.0, 4.0
    write("pump.csv", speed=speed, pressure=pressure)


def groups(random: np.random.Generator) -> None:
    """One group of 960 rows, and four of 10."""
    group = np.repeat([1, 2, 3, 4, 5], [960, 10, 10, 10, 10])
    centres = np.array([[0, 0], [-7, 4], [8, 3], [6, -5], [-6, -4]])
    x, y = (centres[group - 1] + random.normal(0, 0.6, (1000, 2))).T
    write("groups.csv", x=x, y=y, group=group)


def reactor(random: np.random.Generator) -> None:
    """Yield is a smooth function of two settings, plus noise with a standard deviation of 1."""

    def true_yield(temperature: ArrayLike, minutes: ArrayLike) -> NDArray[np.float64]:
        peak = np.exp(-0.5 * (np.subtract(temperature, 180) / 20) ** 2)
        return np.asarray(20 + 70 * peak * (1 - np.exp(np.divide(minutes, -20))))

    temperature, minutes = random.uniform(120, 240, 400), random.uniform(5, 60, 400)
    measured = true_yield(temperature, minutes) + random.normal(0, 1, 400)
    write("reactor.csv", temperature=temperature, minutes=minutes, **{"yield": measured})
    new = {"temperature": [150, 180, 210], "minutes": [20, 45, 30]}
    write("reactor-new.csv", **new, truth=true_yield(**new))


def trips(random: np.random.Generator) -> None:
    """60% of the trips take 20 ± 2 minutes, and the others 40 ± 6."""
    quick = random.random(1000) < 0.6
    write("trips.csv", minutes=random.normal(np.where(quick, 20, 40), np.where(quick, 2, 6)))
    at = np.array([20, 40, 90])
    humps = (
        share * np.exp(-0.5 * ((at - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
        for share, mean, sd in [(0.6, 20, 2), (0.4, 40, 6)]
    )
    write("trips-new.csv", minutes=at, truth=sum(humps))


if __name__ == "__main__":
    for table in pump, groups, reactor, trips:
        table(np.random.default_rng(0))
