package dev.leverage.internal.solver.exact;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.model.RidgeFit;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;

/** The dense method, in float64. */
public record ExactSolver(Problem problem) implements Solver {
  /** The flops for n points of d coordinates. */
  public static double flops(int n, int d) {
    return (2.0 * n / 3 + 2.0 * d + 30) * n * n;
  }

  @Override
  public Cost cost() {
    return Cost.of(flops(problem.size(), problem.points().dimension()));
  }

  @Override
  public double doubles(Job job) {
    return Factor.doubles(problem, job.backend().limits());
  }

  @Override
  public Factorization fit(Job job, Arena arena) {
    return new CholeskyFactorization(job, arena, problem);
  }

  @Override
  public RidgeFit regress(Job job, double[] y, boolean intercept, boolean diagonal) {
    job.memory()
        .require(
            doubles(job),
            "exact regression does not fit for " + problem.size() + " points",
            "Use landmarks");
    return ExactRidge.fit(job, problem, y, intercept, diagonal);
  }
}
