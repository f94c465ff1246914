package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;

/**
 * The sizes of an approximation.
 *
 * @param rank m, the number of landmarks
 * @param neighbours k, how many of them a row meets
 * @param cell the rows whose residuals keep their covariance, or 1 where they count as independent
 */
record Plan(int rank, int neighbours, int cell) {
  /** Flops on small matrices take about this many times as long as the exact method's. */
  private static final double SLOWER = 2;

  Plan {
    neighbours = Math.min(neighbours, rank);
  }

  boolean byCells() {
    return cell > 1;
  }

  /** The work of scoring, in the exact method's flops. */
  double flops(Problem problem) {
    double k = neighbours;
    double entry = entry(problem);
    double row =
        byCells()
            ? entry * (2.5 * cell + 3 * k) + 5 * k * k + 11 * k * cell + 4.0 * cell * cell
            : 2 * k * entry + 4.5 * k * k;
    return SLOWER
        * (row * problem.size()
            + 3.7 * Math.pow(rank, 3)
            + 5 * k * k * k * NearLandmarks.groups(problem.size(), rank, neighbours));
  }

  /** The work of an {@link ErrorCheck}, in the same unit. */
  double checkFlops(Problem problem) {
    double rows = Math.min(problem.size(), ErrorCheck.THINNED + (byCells() ? 2 * cell : 0));
    boolean all = neighbours == rank;
    double seen = all ? rank : Math.min(rank, 2 * neighbours + 200);
    double solve =
        rows * rows * (seen + rows / 3)
            + (byCells() ? (16.0 * neighbours + 4 * cell) * cell * cell : 0);
    double probe =
        rows * seen * seen
            + entry(problem) * rows * (seen + rows)
            + (all ? solve : 2 * solve + seen * seen * seen / 3);
    return SLOWER * probe * (byCells() ? ErrorCheck.cellProbes(cell) : ErrorCheck.ROW_PROBES);
  }

  /** One kernel value. */
  private static double entry(Problem problem) {
    return 150 + 2.0 * problem.points().dimension();
  }

  /** The sums of all groups and their posterior, which are on the Java heap together. */
  double hostBytes(Problem problem) {
    return 16.0 * neighbours * neighbours * NearLandmarks.groups(problem.size(), rank, neighbours);
  }

  /** The device memory that it takes, in doubles. */
  double doubles(Job job, Problem problem) {
    double d = problem.points().dimension() + 20.0;
    double rows = Math.min(problem.size(), ErrorCheck.THINNED + 2 * Math.max(cell, Cells.USUAL));
    double k = neighbours + d;
    double seen = neighbours == rank ? 0 : Math.min(rank, 2 * neighbours + rows);
    double pass = Sweep.lanes(job, neighbours) * (3 * k * k + 3 * rows * (k + rows));
    double check = job.backend().lanes() * (seen * (seen + d) + 3 * rows * (k + seen + rows));
    return Math.max(pass, Math.max(check + k * k, 2.0 * rank * (rank + d + 128)));
  }
}
