package dev.leverage;

import dev.leverage.internal.task.LikelihoodSearch;

/** The kernel and λ that were chosen for a regression with an intercept. Immutable. */
public final class Hyperparameters {
  private final LikelihoodSearch search;

  Hyperparameters(LikelihoodSearch search) {
    this.search = search;
  }

  /** {@return the kernel, with its length scales in the units of the kernel that was given} */
  public Kernel kernel() {
    return new Kernel(search.kernel());
  }

  /** {@return the regularisation λ, for all the points} */
  public double lambda() {
    return search.lambda();
  }

  /** {@return how they were chosen, and any warnings} */
  public Provenance provenance() {
    return new Provenance(search.report());
  }
}
