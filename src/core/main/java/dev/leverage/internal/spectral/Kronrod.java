package dev.leverage.internal.spectral;

import java.util.function.DoubleUnaryOperator;

/** The 21-point Gauss-Kronrod rule on [0, 1], with the 10-point Gauss rule inside it. */
final class Kronrod {
  static final int POINTS = 21;
  static final double EPSILON = 0x1p-52;

  private static final double[] HALF_NODES = {
    0.9956571630258081, 0.9739065285171717, 0.9301574913557082, 0.8650633666889845,
    0.7808177265864169, 0.6794095682990244, 0.5627571346686047, 0.4333953941292472,
    0.2943928627014602, 0.14887433898163122, 0
  };
  private static final double[] HALF_WEIGHTS = {
    0.011694638867371874, 0.032558162307964725, 0.054755896574351995, 0.07503967481091996,
    0.0931254545836976, 0.10938715880229764, 0.12349197626206584, 0.13470921731147334,
    0.14277593857706009, 0.14773910490133849, 0.1494455540029169
  };
  private static final double[] HALF_GAUSS = {
    0.06667134430868814,
    0.1494513491505806,
    0.21908636251598204,
    0.26926671930999635,
    0.29552422471475287
  };

  static final double[] NODES = new double[POINTS];
  static final double[] WEIGHTS = new double[POINTS];

  /** The Kronrod weights less the Gauss weights: their sum with f is the Gauss rule's error. */
  static final double[] GAPS = new double[POINTS];

  static {
    for (int j = 0; j < POINTS; j++) {
      int i = Math.min(j, POINTS - 1 - j);
      NODES[j] = (1 + (j == i ? -1 : 1) * HALF_NODES[i]) / 2;
      WEIGHTS[j] = HALF_WEIGHTS[i] / 2;
      GAPS[j] = WEIGHTS[j] - (i % 2 == 1 ? HALF_GAUSS[i / 2] / 2 : 0);
    }
  }

  private Kronrod() {}

  /**
   * Integrates f by bisection, until the two rules agree on each panel to {@code relative} times
   * the integral of |f| there, plus {@code absolute}. Returns NaN if they never do.
   */
  static double integrate(
      DoubleUnaryOperator f, double from, double to, double relative, double absolute) {
    return bisect(f, from, to, relative, absolute, new int[] {2000});
  }

  private static double bisect(
      DoubleUnaryOperator f, double from, double to, double relative, double absolute, int[] left) {
    if (left[0]-- <= 0) {
      return Double.NaN;
    }
    double width = to - from;
    double sum = 0;
    double size = 0;
    double gap = 0;
    for (int j = 0; j < POINTS; j++) {
      double value = width * f.applyAsDouble(from + width * NODES[j]);
      sum += WEIGHTS[j] * value;
      size += WEIGHTS[j] * Math.abs(value);
      gap += GAPS[j] * value;
    }
    if (Double.isNaN(sum) || Math.abs(gap) <= relative * size + absolute) {
      return sum;
    }
    double middle = from + width / 2;
    return bisect(f, from, middle, relative, absolute, left)
        + bisect(f, middle, to, relative, absolute, left);
  }
}
