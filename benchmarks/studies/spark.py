"""Scores on Spark with one executor and with two, beside one process on the same cores.

Usage: spark.py [ROWS], on Linux, after .ci/spark has installed Spark and built the jar.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from product import LAUNCHER, build, header, leverage, row
from shapes import normal

CACHE = Path(os.environ.get("LEVERAGE_CACHE", Path.home() / ".cache" / "leverage"))
SPARK_HOME = Path(os.environ.get("SPARK_HOME", CACHE / "spark" / "pyspark"))
JAR = LAUNCHER.parents[1] / "src" / "spark" / "target" / "leverage-spark.jar"
OPTIONS = ["--length-scale", "2", "--lambda", "1e-4"]
PARTS = 4
PROJECTED_ROWS, MACHINES, CORES = 1e10, 100, 16


@dataclass(frozen=True)
class Job:
    """From the first pass to the last output: all seconds, those of passes, and bytes collected."""

    seconds: float
    in_passes: float
    collected: int
    stated: str


def spark(program: str, cores: int, *arguments: object) -> str:
    """Runs one of Spark's programs with an executor for each core, and returns its notes."""
    settings = {
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.executor.memory": "2g",
        # The jobs wait for every executor, so no timing includes its start.
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": cores,
        "spark.sql.files.minPartitionNum": 2,
    }
    line = [SPARK_HOME / "bin" / program, *(f"--conf={k}={v}" for k, v in settings.items())]
    variables = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.run(
            [str(part) for part in [*line, *arguments]],
            cwd=folder,
            env={**os.environ, **variables, "SPARK_HOME": str(SPARK_HOME)},
            capture_output=True,
            text=True,
            check=False,
        )
    if process.returncode != 0:
        raise RuntimeError(process.stderr[-4000:])
    return process.stderr


def generate(sizes: dict[Path, int]) -> None:
    """Standard normal rows of three columns and an id, as Parquet."""
    statements = [
        f"INSERT OVERWRITE DIRECTORY '{table}' USING parquet"
        f" SELECT id, randn(100) x, randn(200) y, randn(300) z FROM range(0, {n}, 1, {PARTS});"
        for table, n in sizes.items()
    ]
    catalog = "--conf=spark.sql.catalogImplementation=in-memory"
    spark("spark-sql", 2, "--master=local[2]", catalog, "-e", " ".join(statements))


def on_spark(table: Path, executors: int) -> Job:
    """The figures come from Spark's own log of events."""
    with tempfile.TemporaryDirectory() as name:
        log = Path(name) / "events"
        log.mkdir()
        logging = {"enabled": "true", "dir": log, "compress": "false", "rolling.enabled": "false"}
        notes = spark(
            "spark-submit",
            executors,
            f"--master=local-cluster[{executors},1,2048]",
            *(f"--conf=spark.eventLog.{key}={value}" for key, value in logging.items()),
            *[JAR, "scores", table, "--keep", "id", *OPTIONS, "-o", Path(name) / "scores"],
        )
        lines = next(log.glob("app-*")).read_text().splitlines()
    events = [json.loads(line) for line in lines]
    # The first job reads the schema, and is part of the start.
    starts = [e["Submission Time"] for e in events if e["Event"] == "SparkListenerJobStart"][1:]
    ends = [e["Completion Time"] for e in events if e["Event"] == "SparkListenerJobEnd"][1:]
    tasks = [e["Task Metrics"] for e in events if e["Event"] == "SparkListenerTaskEnd"]
    return Job(
        (ends[-1] - starts[0]) / 1000,
        (sum(ends) - sum(starts)) / 1000,
        sum(task["Result Size"] for task in tasks),
        stated(notes),
    )


def stated(notes: str) -> str:
    found = re.search(r"with (\d+) landmarks.*?error (\S+) \(median\) and (\S+) ", notes)
    if found is None:
        raise RuntimeError(f"no error is stated in: {notes}")
    return f"{found[1]} landmarks, {float(found[2]):.2%} ({float(found[3]):.1%})"


def main(n: int) -> None:
    build()
    cores = sorted(os.sched_getaffinity(0))
    points = normal(n, 3)
    with tempfile.TemporaryDirectory() as name:
        large, small = Path(name) / "large", Path(name) / "small"
        generate({large: n, small: n // 10})
        header(["Cores", "One process", "Spark", "Ratio", "Of it on the driver", "Stated errors"])
        jobs = {}
        for count in (1, 2):
            # Every child, the driver included, inherits these cores.
            os.sched_setaffinity(0, cores[:count])
            alone = leverage("scores", points, *OPTIONS, "--method", "approximate")
            seconds = alone.seconds - leverage("scores", np.eye(3)).seconds
            job = jobs[count] = on_spark(large, count)
            row(
                count,
                f"{seconds:.1f} s",
                f"{job.seconds:.1f} s",
                f"{job.seconds / seconds:.2f}",
                f"{job.seconds - job.in_passes:.1f} s",
                f"{stated(alone.notes)}; {job.stated}",
            )
        few, many = on_spark(small, 2), jobs[2]
    print(f"\nTwo executors are {jobs[1].seconds / many.seconds:.2f} times as fast as one.")

    header(["Rows", "Seconds", "Bytes to the driver", "Stated error"])
    for size, job in ((n // 10, few), (n, many)):
        row(f"{size:,}", f"{job.seconds:.1f}", f"{job.collected:,}", job.stated)

    # What does not grow with the rows stays, and the rest is shared among the cores.
    each = (many.in_passes - few.in_passes) * 2 / (n - n // 10)
    fixed = many.seconds - each * n / 2
    total = fixed + each * PROJECTED_ROWS / (MACHINES * CORES)
    print(
        f"\nProjection, not a measurement: a row takes {each * 1e6:.1f} µs of a core, so"
        f" {PROJECTED_ROWS:.0e} rows take {each * PROJECTED_ROWS / 3600:.1f} core-hours. On"
        f" {MACHINES} machines of {CORES} cores that is {total:.0f} s, with {fixed:.0f} s that do"
        " not depend on the rows, and without the network or the deeper tree of merges."
    )


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if len(sys.argv) > 1 else 10_000_000)
