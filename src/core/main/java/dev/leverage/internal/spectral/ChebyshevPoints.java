package dev.leverage.internal.spectral;

/** The n zeros of T_n, with interpolation at them and its transpose. */
final class ChebyshevPoints {
  /** values[k][j] is T_k at point j. */
  private final double[][] values;

  ChebyshevPoints(int n) {
    values = new double[n][n];
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < n; j++) {
        values[k][j] = Math.cos(Math.PI * (k * (2 * j + 1) % (4 * n)) / (2 * n));
      }
    }
  }

  /** Point j, on [0, 1]. */
  double point(int j) {
    return (1 + values[1][j]) / 2;
  }

  /** Adds the Chebyshev moments of a mass at x in [0, 1] to those that start at {@code offset}. */
  void deposit(double x, double mass, double[] moments, int offset) {
    double twice = 4 * x - 2;
    double current = mass;
    double previous = mass * twice / 2;
    for (int k = 0; k < values.length; k++) {
      moments[offset + k] += current;
      double next = twice * current - previous;
      previous = current;
      current = next;
    }
  }

  /** The weight of point j in the rule that has the first {@code terms} of these moments. */
  double weight(int j, double[] moments, int offset, int terms) {
    double sum = moments[offset] / 2;
    for (int k = 1; k < terms; k++) {
      sum += moments[offset + k] * values[k][j];
    }
    return 2 * sum / values.length;
  }

  /** At x in [0, 1], the polynomial through the samples that start at {@code offset}. */
  double interpolate(double[] samples, int offset, double x) {
    double[] moments = new double[values.length];
    deposit(x, 1, moments, 0);
    double sum = 0;
    for (int j = 0; j < values.length; j++) {
      sum += samples[offset + j] * weight(j, moments, 0, values.length);
    }
    return sum;
  }
}
