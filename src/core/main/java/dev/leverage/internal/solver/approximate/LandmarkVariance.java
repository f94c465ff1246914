package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.model.Variance;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;

/**
 * The share of k(z, z) that a fit leaves unexplained, and an intercept's part.
 *
 * @param ofIntercept 1 / a' A^-1 a, or 0 where there is none
 */
public record LandmarkVariance(LandmarkFactorization fit, double ofIntercept) implements Variance {
  @Override
  public double flopsPerQuery() {
    return fit.flopsPerQuery();
  }

  @Override
  public Evaluator prepare(Job job, Arena arena) {
    return (query, queries) -> {
      double[] values =
          fit.answers(
              query,
              queries,
              (result, i) ->
                  1
                      - result.explained(i)
                      + ofIntercept * Math.pow(1 + result.get(i, Patches.TARGETS + 1), 2));
      fit.problem().checkResidual(query, Arrays.stream(values).min().orElse(1));
      return values;
    };
  }

  @Override
  public void store(Archive archive) {
    archive.settings().put("intercept_variance", ofIntercept);
  }

  public static LandmarkVariance read(Archive archive, LandmarkFactorization fit) {
    return new LandmarkVariance(
        fit, archive.settings().number("intercept_variance", 0, Double.MAX_VALUE));
  }
}
