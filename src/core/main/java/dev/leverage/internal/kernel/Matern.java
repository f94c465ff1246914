package dev.leverage.internal.kernel;

import org.apache.commons.numbers.gamma.Gamma;

/**
 * The Matérn kernel of any order, to rounding, as a mixture of Gaussians:
 *
 * <pre>
 * k(s) = I(s) / I(0),   I(s) = integral of exp(-nu (e^v - 1 - v) - (s / 2) e^-v) dv
 * </pre>
 *
 * <p>This is the integral of K_nu over the logarithm of a gamma variable with mean 1. The integrand
 * is positive, entire and decays doubly exponentially, so the trapezoid rule converges
 * geometrically, and nothing is special about a whole or a large nu.
 */
public final class Matern {
  /** Terms below e^-42 of the largest are left out. */
  private static final double NEGLIGIBLE = 42;

  private final double nu;
  private final double total;

  public Matern(double nu) {
    this.nu = nu;
    total = aroundPeak(nu, 0);
  }

  /** An {@link OctaveTable} of -log k. Taking the logarithm keeps the tail's relative accuracy. */
  double[] table() {
    // Below s = 2^-72, 1 - k is this power of s to rounding, or from nu = 0.9 on under 1e-18.
    double factor = nu < 0.9 ? Gamma.value(1 - nu) / Gamma.value(1 + nu) * Math.pow(nu / 2, nu) : 0;
    // At s = 2^23 every order from 0.05 on has passed the cutoff.
    return OctaveTable.logarithmic(OctaveTable.of(this::exponent, 0x1p-72, 0x1p23, 2, factor, nu));
  }

  /** Returns -log k at the squared distance s. */
  public double exponent(double s) {
    // The peak is at e^v = 1 + e, the positive root of nu (e^v - 1) = (s / 2) e^-v.
    double e = s / nu / (1 + Math.sqrt(1 + 2 * s / nu));
    double up = nu * (1 + e);
    double down = nu * e;
    double atPeak = nu * (e - Math.log1p(e)) + down;
    return atPeak - Math.log(aroundPeak(up, down) / total);
  }

  /** The integral of exp(-up (e^u - 1 - u) - down (e^-u - 1 + u)). */
  private static double aroundPeak(double up, double down) {
    // A power of two, at most a quarter of the width of the peak, so that the nodes are exact.
    int halvings = Math.max(2, 3 + Math.getExponent(Math.sqrt(up + down)));
    double step = Math.scalb(1.0, -halvings);
    double sum = 1;
    double lost = 0;
    for (int direction = -1; direction <= 1; direction += 2) {
      double drop = 0;
      for (int i = 1; drop < NEGLIGIBLE; i++) {
        double u = direction * i * step;
        drop = up * (Math.expm1(u) - u) + (down > 0 ? down * (Math.expm1(-u) + u) : 0);
        double term = Math.exp(-drop);
        double next = sum + term;
        lost += term - (next - sum);
        sum = next;
      }
    }
    return (sum + lost) * step;
  }
}
