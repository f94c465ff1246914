package dev.leverage;

import dev.leverage.internal.task.density.ChristoffelFunction;
import java.util.Arrays;

/** The estimated density at some queries, in their order. Immutable. */
public final class Densities {
  private final double[] logs;
  private final boolean[] inSupport;
  private final Provenance provenance;

  Densities(ChristoffelFunction.DensityAnswer answer) {
    logs = answer.logs();
    inSupport = answer.inSupport();
    provenance = new Provenance(answer.report());
  }

  /** {@return the density at each query} */
  public double[] values() {
    return Arrays.stream(logs).map(Math::exp).toArray();
  }

  /** {@return the logarithms, which stay right where a density leaves the range of a double} */
  public double[] logValues() {
    return logs.clone();
  }

  /**
   * Estimates the support. Far from the data the Christoffel function is λ / k(0), and a lone point
   * raises it by its weight.
   *
   * @return for each query, whether it is raised by at least half the mean weight. That holds at
   *     every point of a sample
   */
  public boolean[] inSupport() {
    return inSupport.clone();
  }

  /** {@return how the values were made, and any warnings} */
  public Provenance provenance() {
    return provenance;
  }
}
