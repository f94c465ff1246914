package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;

/** Landmarks and the local residual, in time linear in the number of points. */
public record ApproximateSolver(Problem problem, LandmarkChoice landmarks) implements Solver {
  public ApproximateSolver {
    PointSet given = landmarks.given();
    int d = problem.points().dimension();
    if (given != null && given.dimension() != d) {
      throw new IllegalArgumentException(
          "the landmarks have " + given.dimension() + " coordinates, but the points have " + d);
    }
  }

  @Override
  public Cost cost() {
    return typicalCost(problem);
  }

  /** At a typical rank. A few thousand points cost no more than they do exactly. */
  static Cost typicalCost(Problem problem) {
    double n = problem.size();
    int d = problem.points().dimension();
    return Cost.of(Math.min((2 * n / 3 + 2.0 * d + 30) * n, 3e6 + 5e3 * d) * n);
  }

  @Override
  public double doubles(Job job) {
    return Landmarks.doubles(
        job,
        problem,
        LandmarkFactorization.FIRST_RANK,
        Math.min(problem.size(), FeatureBlocks.ROWS));
  }

  @Override
  public Factorization fit(Job job, Arena arena) {
    return new LandmarkFactorization(job, arena, problem, landmarks);
  }
}
