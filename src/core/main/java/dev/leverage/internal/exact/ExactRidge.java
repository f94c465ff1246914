package dev.leverage.internal.exact;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.run.Expansion;
import dev.leverage.internal.run.HatDiagonal;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import dev.leverage.internal.run.RidgeFit;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Kernel ridge regression on all points. */
public final class ExactRidge {
  private ExactRidge() {}

  /** Fits y. The smoother's diagonal doubles the cost, so it is computed only on request. */
  public static RidgeFit fit(
      Job job, Problem problem, double[] y, boolean intercept, boolean diagonal) {
    int n = problem.size();
    double[] a = new double[n];
    Arrays.setAll(a, problem.points()::amplitude);
    double mean = intercept ? problem.points().weightedMean(y) : 0;
    try (Arena arena = job.arena()) {
      Factor factor = Factor.of(job, arena, problem);
      double[] alpha =
          factor.solve(job, IntStream.range(0, n).mapToDouble(i -> a[i] * (y[i] - mean)).toArray());
      // A constant b that is not penalised has b = a' A^-1 y / a' A^-1 a,
      // and alpha = A^-1 (y - b a).
      double[] u = intercept ? factor.solve(job, a) : new double[n];
      double mass = intercept ? dot(a, u) : 1;
      double shift = intercept ? dot(a, alpha) / mass : 0;
      Arrays.setAll(alpha, i -> alpha[i] - shift * u[i]);
      Expansion function = new Expansion(problem.kernel(), problem.points(), alpha, mean + shift);
      if (!diagonal) {
        problem.checkRounding(job, factor.roundingError());
        return new RidgeFit(function, null, new double[0]);
      }
      HatDiagonal hat = ExactScores.consume(job, factor);
      double[] residuals = new double[n];
      for (int i = 0; i < n; i++) {
        double constantPart = problem.mu() * u[i] * (u[i] / mass);
        hat.set(i, hat.scores()[i] + constantPart, hat.complements()[i] - constantPart);
        // y - K alpha = mu alpha, which does not cancel.
        residuals[i] = problem.mu() * alpha[i] / a[i];
      }
      return new RidgeFit(function, hat, residuals);
    }
  }

  private static double dot(double[] x, double[] y) {
    return IntStream.range(0, x.length).mapToDouble(i -> x[i] * y[i]).sum();
  }
}
