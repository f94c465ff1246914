package dev.leverage.internal.kernel;

import java.util.Arrays;

/**
 * Squared distances from one point to a strip of points, from coordinate differences.
 *
 * <p>HotSpot turns a loop into SIMD code, with no flag or incubator module, if it is short, has no
 * branch and uses one index for all its arrays. The loops here and in {@link ProfileStrip} keep
 * that shape.
 */
public final class Distances {
  private Distances() {}

  /** s[i] = the sum over c of ((x[c][i] - y[c]) * scale[c])^2, for from <= i < to. */
  public static void squared(
      double[][] x, double[] y, double[] scale, double[] s, int from, int to) {
    Arrays.fill(s, from, to, 0);
    for (int c = 0; c < scale.length; c++) {
      add(x[c], y[c], scale[c], s, from, to);
    }
  }

  /** A loop over two coordinates at once is already too long for HotSpot to vectorise. */
  private static void add(double[] x, double y, double scale, double[] s, int from, int to) {
    for (int i = from; i < to; i++) {
      double step = (x[i] - y) * scale;
      s[i] += step * step;
    }
  }
}
