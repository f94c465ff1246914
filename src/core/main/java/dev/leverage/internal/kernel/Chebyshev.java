package dev.leverage.internal.kernel;

import java.util.function.DoubleUnaryOperator;

/** Interpolation at Chebyshev points, for the pieces of a table. */
final class Chebyshev {
  private final int terms;

  /** cosines[k][j] is T_k at point j. */
  private final double[][] cosines;

  /** powers[k][p] is the coefficient of x^p in T_k(2x). */
  private final double[][] powers;

  Chebyshev(int terms) {
    this.terms = terms;
    cosines = new double[terms][terms];
    powers = new double[terms][terms];
    powers[0][0] = 1;
    powers[1][1] = 2;
    for (int k = 0; k < terms; k++) {
      for (int j = 0; j < terms; j++) {
        cosines[k][j] = Math.cos(Math.PI * k * (j + 0.5) / terms);
        if (k > 1) {
          powers[k][j] = (j > 0 ? 4 * powers[k - 1][j - 1] : 0) - powers[k - 2][j];
        }
      }
    }
  }

  /**
   * Writes the polynomial that matches f on [from, to], lowest power first, in a variable that runs
   * from -1/2 to 1/2 over that interval.
   */
  void interpolate(DoubleUnaryOperator f, double from, double to, double[] out, int offset) {
    double[] values = new double[terms];
    for (int j = 0; j < terms; j++) {
      values[j] = f.applyAsDouble((from + to) / 2 + (to - from) / 2 * cosines[1][j]);
    }
    // Transforming differences keeps the rounding of the cosines away from the constant term.
    double base = values[terms / 2];
    for (int k = terms - 1; k >= 0; k--) {
      double sum = 0;
      for (int j = 0; j < terms; j++) {
        sum += (values[j] - base) * cosines[k][j];
      }
      for (int p = 0; p <= k; p++) {
        out[offset + p] += (k == 0 ? 1 : 2) * sum / terms * powers[k][p];
      }
    }
    out[offset] += base;
  }
}
