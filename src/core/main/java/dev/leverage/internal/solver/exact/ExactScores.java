package dev.leverage.internal.solver.exact;

import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.function.IntToDoubleFunction;

/** diag(K (K + mu I)^-1) from the Cholesky factor and its inverse. */
final class ExactScores {
  private ExactScores() {}

  /** Computes the scores from a factor, which is overwritten. */
  static ScoreEstimate consume(Job job, Factor factor) {
    Problem problem = factor.problem();
    TiledTriangle triangle = factor.triangle();
    double[] left = triangle.rowSquares(job);
    triangle.invert(job);
    double[] below = triangle.columnSquares(job);
    ScoreEstimate estimate = of(problem, i -> left[i], triangle::pivot, i -> below[i]);
    problem.checkRounding(job, estimate.error());
    return estimate;
  }

  /**
   * The scores, whose error is NaN if the factor broke down.
   *
   * @param left the sum of squares left of the diagonal, in each row of L
   * @param pivots L_ii
   * @param below the sum of squares below the diagonal, in each column of W = L^-1
   */
  static ScoreEstimate of(
      Problem problem,
      IntToDoubleFunction left,
      IntToDoubleFunction pivots,
      IntToDoubleFunction below) {
    HatDiagonal hat = new HatDiagonal(problem.size());
    double largestInverse = 0;
    double cancellation = 0;
    for (int i = 0; i < problem.size(); i++) {
      double a = problem.points().amplitude(i);
      double own = a * a * problem.entries().diagonal(problem.points(), i);
      double pivot = pivots.applyAsDouble(i) * pivots.applyAsDouble(i);
      double tail = below.applyAsDouble(i);
      double inverse = 1 / pivot + tail;
      // h_i = (K_ii - sum_{k<i} L_ik^2) / L_ii^2 - mu sum_{j>i} W_ji^2, and 1 - h_i = mu |W e_i|^2
      hat.set(
          i, (own - left.applyAsDouble(i)) / pivot - problem.mu() * tail, problem.mu() * inverse);
      largestInverse = Math.max(largestInverse, Factor.exposure(problem, i) * inverse);
      if (own * inverse > Double.MIN_NORMAL) {
        cancellation = Math.max(cancellation, own * inverse / hat.scores()[i]);
      }
    }
    // Rounding perturbs A by about eps |K|, which moves h_i by that share of |A^-1|. And row i's
    // sum of squares cancels against K_ii, whose error moves h_i by (A^-1)_ii times as much,
    // however small h_i is.
    return ScoreEstimate.exact(
        hat,
        Problem.EPSILON * problem.points().trace() * largestInverse
            + problem.sumError() * cancellation);
  }
}
