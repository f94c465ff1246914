package dev.leverage.internal.spectral;

import java.util.Arrays;
import org.apache.commons.numbers.gamma.LogGamma;

/** f_lambda, the inverse transform of q / (q + lambda), scaled to 1 at the origin. */
final class Minimiser {
  private final RadialSpectrum spectrum;
  private final double logLambda;
  private final double edge;
  private final Hankel transform;

  Minimiser(RadialSpectrum spectrum, double lambda) {
    this.spectrum = spectrum;
    double log = Math.log(SpectralModel.requirePositive("lambda", lambda));
    logLambda = log;
    edge = spectrum.edge().applyAsDouble(-log);
    transform =
        new Hankel(
            spectrum,
            rho -> {
              double z = spectrum.level().applyAsDouble(rho) + log;
              return -Math.max(z, 0) - Math.log1p(Math.exp(-Math.abs(z)));
            },
            edge);
  }

  double[] at(double[] radii) {
    return Arrays.stream(radii).map(r -> transform.at(scaled("a radius", r))).toArray();
  }

  private double scaled(String name, double distance) {
    if (!(distance >= 0 && distance < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException(
          name + " must be finite and not negative, but is " + distance);
    }
    return distance / spectrum.unit();
  }

  /** Integrates outwards from epsilon, since the whole less the inside would cancel. */
  double tailRatio(double epsilon) {
    int d = spectrum.dimension();
    double noise = transform.noise();
    double from = scaled("epsilon", epsilon);
    double step = (2 + Math.sqrt(d)) / edge;
    double reference = from + step;
    double sum = 0;
    double error = 0;
    for (int panel = 0; panel < 400; panel++) {
      double to = from + step;
      double volume = step * Math.pow(to / reference, d - 1);
      double largest = 0;
      for (int j = 0; j <= 4; j++) {
        largest = Math.max(largest, Math.abs(transform.at(from + step * j / 4)));
      }
      double rounding = 2 * volume * noise * (largest + noise);
      double part =
          Kronrod.integrate(
              x -> Math.pow(transform.at(x), 2) * Math.pow(x / reference, d - 1),
              from,
              to,
              1e-7,
              rounding + 1e-10 * (sum + volume * largest * largest / (d * d)));
      sum += part;
      error += rounding;
      if (!(error <= 1e-6 * sum)) {
        break;
      }
      if (part < 1e-9 * sum) {
        // With S the area of the sphere, 1 / D = (2 pi)^-d S total / volume, and dx has the volume.
        double logSphere = Math.log(2) + d * Math.log(Math.PI) / 2 - LogGamma.value(d / 2.0);
        return Math.exp(
            Math.log(sum)
                + (d - 1) * Math.log(reference)
                + 2 * logSphere
                + transform.logTotal()
                - d * Math.log(2 * Math.PI)
                - logLambda);
      }
      from = to;
      step *= 1 + 0.25 / Math.sqrt(d);
    }
    throw new IllegalArgumentException(
        "the tail ratio cannot be computed to six digits beyond epsilon = "
            + epsilon
            + ": f_lambda is too near its rounding error there. Try a smaller epsilon or a larger"
            + " lambda");
  }
}
