package dev.leverage.internal.task;

/** The values that the regularisation may take. Tasks check them before any slow step. */
public final class Lambda {
  private Lambda() {}

  public static void check(double lambda) {
    if (!(lambda > 0 && lambda < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException("lambda must be positive and finite, not " + lambda);
    }
  }

  /** The linear kernel also takes 0. */
  static void check(double lambda, KernelSpec kernel) {
    if (!kernel.isLinear()) {
      check(lambda);
    } else if (!(lambda >= 0 && lambda < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException("lambda must be finite and not negative, not " + lambda);
    }
  }
}
