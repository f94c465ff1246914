package dev.leverage.internal.solver.line;

/**
 * What is known of the process's state at one place on the line, and the steps that move it.
 *
 * <p>The points to the left leave the covariance C C', with C lower triangular. Those to the right
 * give a likelihood with the precision G G'. Working on these factors keeps both matrices positive,
 * and loses half as many digits as working on the matrices themselves.
 *
 * <p>A point observes the first state. Its sharpness t is 1 over the deviation of its noise.
 */
final class SquareRootFilter {
  final double[] c;
  final double[] g;

  /**
   * The covariance that the points to the left explain. It keeps its digits far from them, where
   * the stationary covariance less C C' does not.
   */
  final double[] explained;

  private final int p;
  private final Transition step;

  /** p rows of 2p entries. */
  private final double[] wide;

  private final double[] square;

  SquareRootFilter(int p) {
    this.p = p;
    step = new Transition(p);
    c = new double[p * p];
    g = new double[p * p];
    explained = new double[p * p];
    wide = new double[2 * p * p];
    square = new double[p * p];
  }

  /** Observes a point here and moves C to the right: C C' becomes Phi C C' Phi' + Q. */
  void forward(double t, double distance) {
    double shrink = 1 / Math.sqrt(1 + t * c[0] * t * c[0]);
    step.over(distance);
    for (int a = 0; a < p; a++) {
      for (int b = 0; b < p; b++) {
        double sum = 0;
        for (int k = Math.max(a, b); k < p; k++) {
          sum += step.phi[a * p + k] * c[k * p + b];
        }
        wide[2 * p * a + b] = b == 0 ? shrink * sum : sum;
        wide[2 * p * a + p + b] = step.noise[a * p + b];
      }
    }
    triangularise(2 * p, c);
  }

  /** {@link #forward}, which also moves {@link #explained}. */
  void forwardExplaining(double t, double distance) {
    double odds = t * c[0] * t * c[0];
    for (int a = 0; a < p; a++) {
      for (int b = 0; b < p; b++) {
        explained[a * p + b] += odds / (1 + odds) * c[a * p] * c[b * p];
      }
    }
    forward(t, distance);
    multiplyAndTranspose(step.phi, explained, square);
    multiplyAndTranspose(step.phi, square, explained);
  }

  /**
   * Observes a point here and moves G to the left: G becomes Phi' G M^-T, where M M' = I + G' Q G.
   */
  void backward(double t, double distance) {
    for (int a = 0; a < p; a++) {
      System.arraycopy(g, a * p, wide, 2 * p * a, p);
      wide[2 * p * a + p] = a == 0 ? t : 0;
    }
    triangularise(p + 1, g);
    step.over(distance);
    besideIdentity(step.noise, 0);
    triangularise(2 * p, square);
    for (int a = p - 1; a >= 0; a--) { // row a needs only the rows above it
      for (int b = 0; b < p; b++) {
        double sum = 0;
        for (int k = 0; k <= a; k++) {
          sum += step.phi[k * p + a] * g[k * p + b];
        }
        for (int k = 0; k < b; k++) {
          sum -= g[a * p + k] * square[b * p + k];
        }
        g[a * p + b] = sum / square[b * p + b];
      }
    }
  }

  /** The first state's variance given both sides, which is C_00^2 / (1 + gain). */
  double variance(double gain) {
    return c[0] * c[0] / (1 + gain);
  }

  /**
   * What the right side adds: b' (I + B B')^-1 b, where b is the first column of G' C and B the
   * others.
   */
  double gain() {
    besideIdentity(c, 1);
    triangularise(2 * p - 1, square);
    double gain = 0;
    for (int a = 0; a < p; a++) {
      double sum = 0;
      for (int k = 0; k < p; k++) {
        sum += g[k * p + a] * c[k * p];
      }
      for (int k = 0; k < a; k++) {
        sum -= square[a * p + k] * wide[k];
      }
      wide[a] = sum / square[a * p + a];
      gain += wide[a] * wide[a];
    }
    return gain;
  }

  /** Fills {@link #wide} with I and then G' L, from one column of the lower triangular L on. */
  private void besideIdentity(double[] lower, int firstColumn) {
    for (int a = 0; a < p; a++) {
      for (int b = 0; b < p; b++) {
        wide[2 * p * a + b] = a == b ? 1 : 0;
      }
      for (int b = firstColumn; b < p; b++) {
        double sum = 0;
        for (int k = b; k < p; k++) {
          sum += g[k * p + a] * lower[k * p + b];
        }
        wide[2 * p * a + p + b - firstColumn] = sum;
      }
    }
  }

  /**
   * The lower triangular L with L L' = W W' for the first columns W of {@link #wide}, by modified
   * Gram-Schmidt.
   */
  private void triangularise(int width, double[] lower) {
    for (int a = 0; a < p; a++) {
      int row = 2 * p * a;
      double squares = dot(row, row, width);
      double inverse = squares >= Double.MIN_NORMAL ? 1 / squares : 0;
      lower[a * p + a] = Math.sqrt(squares);
      for (int b = a + 1; b < p; b++) {
        int other = 2 * p * b;
        double share = dot(row, other, width) * inverse;
        lower[b * p + a] = share * lower[a * p + a];
        lower[a * p + b] = 0;
        for (int k = 0; k < width; k++) {
          wide[other + k] -= share * wide[row + k];
        }
      }
    }
  }

  private double dot(int first, int second, int width) {
    double sum = 0;
    for (int k = 0; k < width; k++) {
      sum += wide[first + k] * wide[second + k];
    }
    return sum;
  }

  /** out = (x y)'. */
  private void multiplyAndTranspose(double[] x, double[] y, double[] out) {
    for (int a = 0; a < p; a++) {
      for (int b = 0; b < p; b++) {
        double sum = 0;
        for (int k = 0; k < p; k++) {
          sum += x[a * p + k] * y[k * p + b];
        }
        out[b * p + a] = sum;
      }
    }
  }
}
