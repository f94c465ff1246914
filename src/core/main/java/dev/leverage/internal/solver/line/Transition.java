package dev.leverage.internal.solver.line;

import dev.leverage.internal.kernel.Profile;

/**
 * One step x -> Phi x + Q^(1/2) w of the Markov process whose first state has the Matérn kernel of
 * order p - 1/2, for white noise w. Distance is counted in units of l / sqrt(2 nu).
 *
 * <p>The p states form the cascade x_a' = -x_a + x_(a+1), and noise drives the last. In that basis
 * every entry of Phi and Q is a sum of positive terms, however short the step. Matrices are p x p,
 * by rows.
 */
final class Transition {
  final double[] phi;

  /** The lower Cholesky factor of Q. */
  final double[] noise;

  private final int p;

  /** The root of the noise's intensity, with which the first state has the variance 1. */
  private final double strength;

  private final double[] powers;
  private final double[] moments;

  Transition(int p) {
    this.p = p;
    strength = Math.sqrt(p == 1 ? 2 : p == 2 ? 4 : 16.0 / 3);
    phi = new double[p * p];
    noise = new double[p * p];
    powers = new double[p];
    moments = new double[2 * p - 1];
  }

  /** Becomes the step over this distance. An infinite one leads to the stationary law. */
  void over(double distance) {
    double step = Math.min(distance, Profile.CUTOFF);
    double decay = step < Profile.CUTOFF ? Math.exp(-step) : 0;
    powers[0] = 1;
    for (int k = 1; k < p; k++) {
      powers[k] = powers[k - 1] * step / k;
    }
    findMoments(2 * step, decay * decay);
    // Q_ab = strength^2 step powers[p-1-a] powers[p-1-b] moments[2p-2-a-b]
    for (int a = 0; a < p; a++) {
      for (int b = 0; b <= a; b++) {
        phi[b * p + a] = decay * powers[a - b];
        double rest = moments[2 * p - 2 - a - b];
        for (int k = 0; k < b; k++) {
          rest -= noise[a * p + k] * noise[b * p + k];
        }
        noise[a * p + b] = a == b ? Math.sqrt(rest) : rest / noise[b * p + b];
      }
    }
    double root = strength * Math.sqrt(step);
    for (int a = 0; a < p; a++) {
      for (int b = 0; b <= a; b++) {
        noise[a * p + b] *= root * powers[p - 1 - a];
      }
    }
  }

  /** The integrals of s^k exp(-x s) from 0 to 1, by the recurrence in its stable direction. */
  private void findMoments(double x, double decay) {
    int last = moments.length - 1;
    if (x > 8) {
      moments[0] = (1 - decay) / x;
      for (int k = 1; k <= last; k++) {
        moments[k] = (k * moments[k - 1] - decay) / x;
      }
      return;
    }
    double term = 1.0 / (last + 1);
    double sum = term;
    for (int j = last + 2; term > 1e-17 * sum; j++) {
      term *= x / j;
      sum += term;
    }
    moments[last] = decay * sum;
    for (int k = last; k > 0; k--) {
      moments[k - 1] = (x * moments[k] + decay) / k;
    }
  }
}
