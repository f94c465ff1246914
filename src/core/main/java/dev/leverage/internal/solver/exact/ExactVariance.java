package dev.leverage.internal.solver.exact;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.model.KernelExpansion;
import dev.leverage.internal.model.Variance;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;

/**
 * The share of k(z, z) that the points leave unexplained, plus an intercept's (1 - a' A^-1 k_z)^2 /
 * a' A^-1 a. The root of that is a kernel expansion, with these coefficients and this constant.
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record ExactVariance(Problem problem, double[] coefficients, double constant)
    implements Variance {
  @Override
  public Cost cost() {
    return new ExactSolver(problem, false).cost().times(0.5);
  }

  @Override
  public double flopsPerQuery() {
    return new ExactSolver(problem, false).queryFlops();
  }

  @Override
  public Evaluator prepare(Job job, Arena arena) {
    Factorization factor = new CholeskyFactorization(job, arena, problem);
    KernelExpansion root =
        new KernelExpansion(problem.kernel(), problem.points(), coefficients, constant);
    return (query, queries) -> {
      double[] explained = factor.explained(query, queries);
      problem.checkResidual(query, 1 - Arrays.stream(explained).max().orElse(0));
      double[] values = root.at(query, queries);
      Arrays.setAll(values, i -> 1 - explained[i] + values[i] * values[i]);
      return values;
    };
  }

  @Override
  public void store(Archive archive) {
    problem.store(archive);
    archive.settings().put("intercept_constant", constant);
    archive.put("intercept_coefficients", coefficients);
  }

  public static ExactVariance read(Archive archive, KernelFunction kernel) {
    Problem problem = Problem.read(archive, kernel);
    return new ExactVariance(
        problem,
        archive.vector("intercept_coefficients", problem.size()),
        archive.settings().number("intercept_constant"));
  }
}
