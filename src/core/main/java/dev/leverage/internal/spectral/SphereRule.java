package dev.leverage.internal.spectral;

import java.util.function.ObjDoubleConsumer;

/** Product Gauss rules on the unit sphere, exact for polynomials of degree below 2n. */
final class SphereRule {
  private final int dimension;
  private final int n;

  /** For coordinate c, the Gauss rule of the weight (1 - x^2)^((c - 2) / 2). */
  private final double[][] nodes;

  private final double[][] weights;

  /** A rule of 2 n^(d-1) points, for d >= 2. */
  SphereRule(int dimension, int n) {
    this.dimension = dimension;
    this.n = n;
    nodes = new double[dimension][n];
    weights = new double[dimension][n];
    double[] totals = new double[dimension + 1];
    totals[1] = Math.PI;
    totals[2] = 2;
    for (int c = 2; c < dimension; c++) {
      totals[c + 1] = totals[c - 1] * (c - 1) / c;
      for (int j = 0; j < n; j++) {
        double low = -1;
        double high = 1;
        for (int step = 0; step < 56; step++) {
          double middle = (low + high) / 2;
          if (recur(c, middle)[0] > j) {
            low = middle;
          } else {
            high = middle;
          }
        }
        nodes[c][j] = low;
        weights[c][j] = totals[c] / recur(c, low)[1];
      }
    }
  }

  /**
   * Runs the recurrence of the orthonormal Gegenbauer polynomials. Returns the sign changes, which
   * count the zeros of p_n above x, and the sum of p_k(x)^2 for k below n.
   */
  private double[] recur(int c, double x) {
    double alpha = (c - 1) / 2.0;
    double previous = 0;
    double current = 1;
    double link = 0;
    double changes = 0;
    double squares = 0;
    for (int k = 1; k <= n; k++) {
      squares += current * current;
      double nextLink = Math.sqrt(k * (k + 2 * alpha - 1) / (4 * (k + alpha) * (k + alpha - 1)));
      double next = (x * current - link * previous) / nextLink;
      changes += (next < 0) == (current < 0) ? 0 : 1;
      previous = current;
      current = next;
      link = nextLink;
    }
    return new double[] {changes, squares};
  }

  /** Passes each point, in an array that is reused, with its weight. */
  void forEach(ObjDoubleConsumer<double[]> action) {
    visit(dimension - 1, new double[dimension], 1, 1, action);
  }

  private void visit(
      int c, double[] v, double radius, double weight, ObjDoubleConsumer<double[]> action) {
    if (c == 1) {
      for (int j = 0; j < 2 * n; j++) {
        v[0] = radius * Math.cos(Math.PI * (j + 0.25) / n);
        v[1] = radius * Math.sin(Math.PI * (j + 0.25) / n);
        action.accept(v, weight * Math.PI / n);
      }
      return;
    }
    for (int j = 0; j < n; j++) {
      v[c] = radius * nodes[c][j];
      double rest = radius * Math.sqrt(1 - nodes[c][j] * nodes[c][j]);
      visit(c - 1, v, rest, weight * weights[c][j], action);
    }
  }
}
