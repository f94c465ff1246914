package dev.leverage.internal.spectral;

/**
 * The mean of cos(z theta_1) over the unit sphere in d dimensions, which is M_v(z) = Gamma(v + 1)
 * (2 / z)^v J_v(z) with v = d / 2 - 1. Neighbouring orders obey
 *
 * <pre>
 * M_(v-1) = M_v - z^2 M_(v+1) / (4 v (v + 1))
 * </pre>
 */
final class SphericalMean {
  private SphericalMean() {}

  /** To about 1e-15 absolute, for z >= 0. */
  static double of(int dimension, double z) {
    if (dimension == 1) {
      return Math.cos(z);
    }
    double order = dimension / 2.0 - 1;
    double quarter = z * z / 4;
    if (quarter <= 2 * (order + 1)) {
      double sum = 1;
      double term = 1;
      for (int k = 1; Math.abs(term) > 1e-18; k++) {
        term *= -quarter / (k * (order + k));
        sum += term;
      }
      return sum;
    }
    boolean odd = dimension % 2 == 1;
    double lowest = odd ? -0.5 : 0;
    double first = odd ? Math.cos(z) : bessel(0, z);
    double second = odd ? Math.sin(z) / z : 2 * bessel(1, z) / z;
    int steps = (dimension - 1) / 2;
    if (steps <= 1) {
      return steps == 0 ? first : second;
    }
    if (z > order) {
      // Upwards is stable while the order stays below z.
      for (int k = 1; k < steps; k++) {
        double next = (second - first) * (lowest + k) * (lowest + k + 1) / quarter;
        first = second;
        second = next;
      }
      return second;
    }
    // Miller's method: downwards from an order so high that the start does not matter.
    double above = 1;
    double current = 1;
    double wanted = 0;
    for (int k = steps + 20 + (int) (12 * Math.cbrt(z)); k > 0; k--) {
      wanted = k == steps ? current : wanted;
      double next = current - quarter * above / ((lowest + k) * (lowest + k + 1));
      above = current;
      current = next;
      if (Math.abs(current) > 1e100) {
        above *= 1e-100;
        current *= 1e-100;
        wanted *= 1e-100;
      }
    }
    return wanted
        * (first * current + quarter * second * above)
        / (current * current + quarter * above * above);
  }

  /** J_0 or J_1: the midpoint rule on Bessel's integral, or from 20 on Hankel's expansion. */
  private static double bessel(int n, double z) {
    if (z < 20) {
      int points = 7 + (int) (z / 2);
      double sum = 0;
      for (int j = 0; j < points; j++) {
        double sine = Math.sin(Math.PI * (j + 0.5) / (2 * points));
        sum += n == 0 ? Math.cos(z * sine) : sine * Math.sin(z * sine);
      }
      return sum / points;
    }
    double even = 1;
    double odd = 0;
    double term = 1;
    for (int k = 1; k < 40 && Math.abs(term) > 1e-17; k += 2) {
      term *= (4.0 * n - (2 * k - 1) * (2 * k - 1)) / (8 * z * k);
      odd += term;
      term *= -(4.0 * n - (2 * k + 1) * (2 * k + 1)) / (8 * z * (k + 1));
      even += term;
    }
    double plus = Math.sin(z) + Math.cos(z);
    double minus = Math.sin(z) - Math.cos(z);
    return (n == 0 ? even * plus - odd * minus : even * minus + odd * plus)
        / Math.sqrt(Math.PI * z);
  }
}
