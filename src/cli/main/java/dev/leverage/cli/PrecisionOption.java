package dev.leverage.cli;

import dev.leverage.Method;
import picocli.CommandLine.Option;

/** The precision of exact scores. */
final class PrecisionOption {
  enum Arithmetic {
    DOUBLE,
    MIXED
  }

  @Option(
      names = "--precision",
      order = 205,
      paramLabel = "NAME",
      description =
          "Of exact scores: double, or mixed, which is faster and keeps about five digits. Default: double.")
  private Arithmetic arithmetic = Arithmetic.DOUBLE;

  /** Refuses mixed precision beside an option that leaves it no effect. */
  void refuseWith(boolean given, String option) {
    if (given && arithmetic == Arithmetic.MIXED) {
      throw new IllegalArgumentException(
          "--precision mixed is for exact scores with a nonlinear kernel, and cannot go with "
              + option);
    }
  }

  Method appliedTo(Method method) {
    return arithmetic == Arithmetic.MIXED ? method.withMixedPrecision() : method;
  }
}
