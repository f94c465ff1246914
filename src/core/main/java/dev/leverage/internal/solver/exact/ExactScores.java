package dev.leverage.internal.solver.exact;

import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;

/** diag(K (K + mu I)^-1) from the Cholesky factor and its inverse. */
final class ExactScores {
  private ExactScores() {}

  /** Computes the scores from a factor, which is overwritten. */
  static ScoreEstimate consume(Job job, Factor factor) {
    Problem problem = factor.problem();
    double[] left = factor.rowSquares(job);
    factor.invert(job);
    double[] below = factor.columnSquares(job);
    HatDiagonal hat = new HatDiagonal(problem.size());
    double largestInverse = 0;
    for (int i = 0; i < problem.size(); i++) {
      double a = problem.points().amplitude(i);
      double pivot = factor.pivot(i) * factor.pivot(i);
      double inverse = 1 / pivot + below[i];
      // h_i = (K_ii - sum_{k<i} L_ik^2) / L_ii^2 - mu sum_{j>i} W_ji^2, and 1 - h_i = mu |W e_i|^2
      hat.set(i, (a * a - left[i]) / pivot - problem.mu() * below[i], problem.mu() * inverse);
      largestInverse = Math.max(largestInverse, a * a * inverse);
    }
    // Rounding perturbs A by about eps |K|, and so h_i by at most that times (A^-1)_ii < 1 / mu.
    double error = Problem.EPSILON * problem.points().trace() * largestInverse;
    problem.checkRounding(job, error);
    return ScoreEstimate.exact(hat, error);
  }
}
