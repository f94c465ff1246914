package dev.leverage;

import dev.leverage.internal.spectral.Quadrature;
import dev.leverage.internal.task.SpectralTask;

/** D(λ) for a batch of λ, or p · D(λ / p) for a batch of densities, in their order. Immutable. */
public final class SpectralValues {
  private final Quadrature.Values values;
  private final Provenance provenance;

  SpectralValues(SpectralTask.Integrals integrals) {
    values = integrals.values();
    provenance = new Provenance(integrals.report());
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
