package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.solver.Problem;

/** A result of {@link Patches}, on the host. */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
record PatchResult(Problem problem, double[] values) {
  PatchResult {
    for (double value : values) {
      if (Double.isNaN(value)) {
        throw problem.singular();
      }
    }
  }

  double get(int i, int column) {
    return values[column * (values.length / Patches.COLUMNS) + i];
  }

  /** The share of a query's variance that the data explain. */
  double explained(int i) {
    return Math.max(0, get(i, Patches.KNOWN) - get(i, Patches.VARIANCE));
  }

  /** A result holds minus the prediction of each target, and 0 where there is no second one. */
  double prediction(int i, double constant, double shift) {
    return constant - get(i, Patches.TARGETS) + shift * get(i, Patches.TARGETS + 1);
  }

  /** Stores the score of a fitted point that was answered as query i, from the landmarks alone. */
  void storeQuery(int i, double amplitude, HatDiagonal hat, int row) {
    double[] own = new double[Patches.COLUMNS];
    own[Patches.KNOWN] = amplitude * amplitude * get(i, Patches.KNOWN);
    own[Patches.VARIANCE] = amplitude * amplitude * get(i, Patches.VARIANCE);
    new PatchResult(problem, own).store(0, amplitude, true, hat, row);
  }

  /** C_ii^2, for a fitted point of this amplitude. */
  double pivot(int i, double amplitude) {
    return rest(i, amplitude) + problem.mu();
  }

  private double rest(int i, double amplitude) {
    return Math.max(0, amplitude * amplitude - get(i, Patches.KNOWN));
  }

  /** Stores the score of fitted point i. In a patch of one point, g is still to be divided by B. */
  void store(int i, double amplitude, boolean single, HatDiagonal hat, int row) {
    double mu = problem.mu();
    double pivot = pivot(i, amplitude);
    double variance = get(i, Patches.VARIANCE);
    double global = single ? mu / pivot * (variance / pivot) : mu * variance;
    double below = mu * get(i, Patches.BELOW);
    // No point scores more than it would alone.
    double alone = amplitude * amplitude;
    hat.set(
        row,
        Math.min(rest(i, amplitude) / pivot - below + global, alone / (alone + mu)),
        Math.max(mu / pivot + below - global, mu / (alone + mu)));
  }
}
