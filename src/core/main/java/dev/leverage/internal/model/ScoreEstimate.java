package dev.leverage.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * Scores, and how far they can be trusted.
 *
 * @param rank the number of landmarks, or 0 for an exact method
 * @param error the estimated relative error
 * @param bounds guaranteed bounds, where they were asked for
 */
public record ScoreEstimate(HatDiagonal hat, int rank, double error, @Nullable ScoreBounds bounds) {
  /** Scores that only rounding disturbs. */
  public static ScoreEstimate exact(HatDiagonal hat, double roundingError) {
    return new ScoreEstimate(hat, 0, roundingError, null);
  }

  public double[] values() {
    return hat.scores();
  }
}
