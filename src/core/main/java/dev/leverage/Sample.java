package dev.leverage;

import dev.leverage.internal.random.ImportanceSample;

/**
 * Rows drawn by leverage. For any f, the sum of weight · f(row) over the sample is an unbiased
 * estimate of the sum of f over all rows of positive score. Immutable.
 */
public final class Sample {
  private final ImportanceSample drawn;

  Sample(ImportanceSample drawn) {
    this.drawn = drawn;
  }

  /** {@return the indices of the rows, from 0, rising and distinct} */
  public int[] rows() {
    return drawn.rows().clone();
  }

  /** {@return the weight of each of those rows} */
  public double[] weights() {
    return drawn.weights().clone();
  }
}
