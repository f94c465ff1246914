package dev.leverage.internal.spectral;

import java.util.function.DoubleUnaryOperator;
import org.apache.commons.numbers.gamma.Erfc;

/**
 * The inverse Fourier transform of a positive radial function w, scaled to 1 at the origin.
 *
 * <p>The oscillating tail is faded out by an erfc window that starts where w is smooth. The part
 * that this drops has no content at the frequency of the oscillation, so it integrates to nothing.
 */
final class Hankel {
  /** The window's scale in radians: its transform is exp(-12^2 / 4) at the frequency 1. */
  private static final double FADE = 12;

  private static final double PANEL = 8;
  private static final double MOST_RADIANS = 1e5;

  private final RadialSpectrum spectrum;
  private final DoubleUnaryOperator logW;
  private final double edge;
  private final double logPeak;

  /** Beyond this rho the density is a pure power, or nothing. */
  private final double end;

  private final double total;
  private final double noise;

  /** Takes log w, and a rho beyond which w is smooth and proportional to q. */
  Hankel(RadialSpectrum spectrum, DoubleUnaryOperator logW, double edge) {
    this.spectrum = spectrum;
    this.logW = logW;
    this.edge = edge;
    if (!(edge < 1e100)) {
      throw new IllegalArgumentException("lambda is too small: f_lambda is narrower than 1e-100");
    }
    double peak = Double.NEGATIVE_INFINITY;
    double log = peak;
    double rho = Math.min(spectrum.core(), edge / 2);
    double ratio = 1 + 1 / Math.sqrt(spectrum.dimension() + 16.0);
    for (; rho < edge || (log > peak - 45 && rho < 1e12 * edge); rho *= ratio) {
      log = logW.applyAsDouble(rho) + spectrum.dimension() * Math.log(rho);
      peak = Math.max(peak, log);
    }
    logPeak = peak;
    end = rho;
    noise = Kronrod.EPSILON * (8 + Math.abs(peak) + 4.0 * spectrum.dimension());
    total = integrate(this::density, end, end) + density(end) * end / spectrum.decay();
  }

  private double density(double rho) {
    int power = spectrum.dimension() - 1;
    return Math.exp(logW.applyAsDouble(rho) + (power == 0 ? 0 : power * Math.log(rho)) - logPeak);
  }

  /** The logarithm of the integral of w rho^(d-1). */
  double logTotal() {
    return logPeak + Math.log(total);
  }

  /** The absolute error of a value, about. */
  double noise() {
    return noise;
  }

  double at(double x) {
    if (x == 0) {
      return 1;
    }
    double start = Math.max(x * edge, spectrum.dimension() + 16.0);
    if (start > MOST_RADIANS || x < 1e-140) {
      throw new IllegalArgumentException(
          "the transform cannot be computed at the distance "
              + x * spectrum.unit()
              + ": it reaches from "
              + 1e-140 * spectrum.unit()
              + " to "
              + MOST_RADIANS / edge * spectrum.unit());
    }
    DoubleUnaryOperator wave =
        rho -> {
          double z = rho * x;
          double window = z < start ? 1 : Erfc.value((z - start) / FADE - 6) / 2;
          return density(rho) * window * SphericalMean.of(spectrum.dimension(), z);
        };
    double stop = (start + 12 * FADE) / x;
    if (stop > end && density(end) * end < 1e-18 * total) {
      stop = end;
    }
    return integrate(wave, stop, PANEL / x) / total;
  }

  /** Over [0, stop], on panels that double in length up to {@code longest}. */
  private double integrate(DoubleUnaryOperator f, double stop, double longest) {
    double sum = 0;
    double from = 0;
    while (from < stop) {
      double to = Math.min(stop, from + Math.min(longest, Math.max(from, spectrum.core())));
      sum += Kronrod.integrate(f, from, to, 1e-10 + noise, 1e-17);
      from = to;
    }
    if (Double.isNaN(sum)) {
      throw new IllegalArgumentException("the spectrum is too sharply peaked to be transformed");
    }
    return sum;
  }
}
