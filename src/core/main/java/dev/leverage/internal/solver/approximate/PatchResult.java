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
    double weight = amplitude * amplitude;
    store(
        weight * get(i, Patches.KNOWN),
        weight * get(i, Patches.VARIANCE),
        0,
        weight,
        true,
        hat,
        row);
  }

  /** C_ii^2, for a fitted point of this amplitude. */
  double pivot(int i, double amplitude) {
    return Math.max(0, amplitude * amplitude - get(i, Patches.KNOWN)) + problem.mu();
  }

  /** Stores the score of fitted point i. In a patch of one point, g is still to be divided by B. */
  void store(int i, double amplitude, boolean single, HatDiagonal hat, int row) {
    store(
        get(i, Patches.KNOWN),
        get(i, Patches.VARIANCE),
        get(i, Patches.BELOW),
        amplitude * amplitude,
        single,
        hat,
        row);
  }

  private void store(
      double known,
      double variance,
      double squares,
      double weight,
      boolean single,
      HatDiagonal hat,
      int row) {
    double mu = problem.mu();
    double rest = Math.max(0, weight - known);
    double pivot = rest + mu;
    double global = single ? mu / pivot * (variance / pivot) : mu * variance;
    double below = mu * squares;
    // No point scores more than it would alone.
    hat.set(
        row,
        Math.min(rest / pivot - below + global, weight / (weight + mu)),
        Math.max(mu / pivot + below - global, mu / (weight + mu)));
  }
}
