package dev.leverage;

import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.spectral.DensityMap;
import dev.leverage.internal.spectral.Quadrature;
import dev.leverage.internal.spectral.SpectralModel;
import java.util.Locale;

/** D(λ) for a batch of λ, or p · D(λ / p) for a batch of densities, in their order. Immutable. */
public final class SpectralValues {
  /** The relative error above which a result carries a warning. */
  private static final double DOUBTFUL = 1e-8;

  private static final double FLOPS_PER_VALUE = 1e3;

  private final Quadrature.Values values;
  private final Provenance provenance;

  private SpectralValues(Quadrature.Values values, Provenance provenance) {
    this.values = values;
    this.provenance = provenance;
  }

  static SpectralValues compute(Dispatcher dispatcher, Spectrum spectrum, double[] lambdas) {
    SpectralModel model = spectrum.model();
    return dispatcher.run(
        FLOPS_PER_VALUE * lambdas.length,
        job ->
            of(
                job,
                model,
                Quadrature.of(
                    job.pool(), model, lambdas, done -> job.progress("integrating", done))));
  }

  static SpectralValues predict(
      Dispatcher dispatcher, Spectrum spectrum, double lambda, double[] densities) {
    double[] logs = new double[densities.length];
    for (int i = 0; i < logs.length; i++) {
      if (!(densities[i] >= 0 && densities[i] < Double.POSITIVE_INFINITY)) {
        throw new IllegalArgumentException(
            "density " + (i + 1) + " must be finite and not negative, not " + densities[i]);
      }
      logs[i] = Math.log(densities[i]);
    }
    SpectralModel model = spectrum.model();
    return dispatcher.run(
        FLOPS_PER_VALUE * logs.length,
        job ->
            of(
                job,
                model,
                DensityMap.predict(
                    job.pool(), model, lambda, logs, done -> job.progress("integrating", done))));
  }

  private static SpectralValues of(Job job, SpectralModel model, Quadrature.Values values) {
    if (values.worstError() > DOUBTFUL) {
      job.warn(
          String.format(
              Locale.ROOT,
              "the relative error of D is estimated at up to %.1e",
              values.worstError()));
    }
    warnOfGaussian(job, model);
    return new SpectralValues(values, new Provenance(job));
  }

  static void warnOfGaussian(Job job, SpectralModel model) {
    if (model.powerLaw().isEmpty()) {
      job.warn(
          "the Gaussian kernel has no power law, and the localisation theorem, which relates D to the density, is not established for it");
    }
  }

  /** {@return the value for each λ or density} */
  public double[] values() {
    return values.d().clone();
  }

  /** {@return the logarithms, which stay right where a value leaves the range of a double} */
  public double[] logValues() {
    return values.logD().clone();
  }

  /** {@return the estimated relative error of each value} */
  public double[] errors() {
    return values.error().clone();
  }

  /** {@return how the values were made, and any warnings} */
  public Provenance provenance() {
    return provenance;
  }
}
