package dev.leverage.internal.random;

import java.util.SplittableRandom;

/**
 * Draws indices with probability proportional to non-negative weights, of which one is positive.
 */
public final class WeightedDraw {
  private final double[] cumulative;

  public WeightedDraw(double[] weights) {
    cumulative = weights.clone();
    for (int i = 1; i < cumulative.length; i++) {
      cumulative[i] += cumulative[i - 1];
    }
  }

  public double total() {
    return cumulative[cumulative.length - 1];
  }

  /** The first index whose cumulative weight exceeds a uniform draw, so never one of weight 0. */
  public int next(SplittableRandom random) {
    double target = Math.min(random.nextDouble() * total(), Math.nextDown(total()));
    int low = 0;
    int high = cumulative.length - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (cumulative[middle] > target) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
