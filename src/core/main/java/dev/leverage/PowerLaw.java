package dev.leverage;

import dev.leverage.internal.spectral.SpectralModel;
import dev.leverage.internal.task.Lambda;

/** How D(λ) and the leverage behave as λ tends to 0. Immutable. */
public final class PowerLaw {
  private final double exponent;
  private final double logQ0;

  PowerLaw(double exponent, double logQ0) {
    this.exponent = exponent;
    this.logQ0 = logQ0;
  }

  /** {@return the exponent a = d / (2sγ), which is d / (2ν + d) for a Matérn kernel} */
  public double exponent() {
    return exponent;
  }

  /** {@return the constant q0 = (2π)^-d ∫ dω / (1 + Q^γ)} */
  public double q0() {
    return Math.exp(logQ0);
  }

  /** {@return log q0, which stays right where q0 leaves the range of a double} */
  public double logQ0() {
    return logQ0;
  }

  /**
   * Computes the asymptote of D(λ).
   *
   * @param lambda the regularisation λ, positive
   * @return λ^a / q0
   */
  public double asymptote(double lambda) {
    Lambda.check(lambda);
    return Math.exp(exponent * Math.log(lambda) - logQ0);
  }

  /**
   * Computes the asymptote of the leverage at a point where the density is continuous.
   *
   * @param lambda the regularisation λ, positive
   * @param density the density p there, positive
   * @return q0 λ^-a p^(a-1)
   */
  public double leverage(double lambda, double density) {
    Lambda.check(lambda);
    double logP = Math.log(SpectralModel.requirePositive("the density", density));
    return Math.exp(logQ0 - exponent * Math.log(lambda) + (exponent - 1) * logP);
  }

  /** Describes the law for people to read. */
  @Override
  public String toString() {
    double q0 = q0();
    boolean inRange = q0 >= Double.MIN_NORMAL && q0 < Double.POSITIVE_INFINITY;
    return "exponent " + exponent + (inRange ? ", q0 " + q0 : ", log q0 " + logQ0);
  }
}
