package dev.leverage.internal.task.distributed;

import dev.leverage.internal.kernel.Quickselect;
import dev.leverage.internal.runtime.Dispatcher;
import java.io.Serializable;
import java.util.Arrays;

/**
 * The first pass. It counts the rows and keeps those with the smallest random draws, which are a
 * uniform sample however the table is split or sorted.
 */
final class SamplePass implements SplitTable.Pass<SamplePass.Census> {
  private static final long serialVersionUID = 1;

  /** The sample has as many rows as give this many numbers, but within the two limits. */
  private static final int VALUES = 1 << 23;

  private static final int FEWEST = 1 << 14;
  private static final int MOST = 1 << 17;

  /** A sample of some rows, and what is known of them all. */
  static final class Census implements Serializable {
    private static final long serialVersionUID = 1;

    final RowBlock sample;
    final long rows;
    final double totalWeight;
    final double largestWeight;
    final double largestTarget;

    private Census(
        RowBlock sample,
        long rows,
        double totalWeight,
        double largestWeight,
        double largestTarget) {
      this.sample = sample;
      this.rows = rows;
      this.totalWeight = totalWeight;
      this.largestWeight = largestWeight;
      this.largestTarget = largestTarget;
    }
  }

  private final long seed;

  SamplePass(long seed) {
    this.seed = seed;
  }

  @Override
  public Census summarize(Dispatcher dispatcher, RowBlock block) {
    return new Census(
        smallest(block),
        block.size(),
        Arrays.stream(block.weights()).sum(),
        Arrays.stream(block.weights()).max().orElseThrow(),
        Arrays.stream(block.targets()).map(Math::abs).max().orElseThrow());
  }

  @Override
  public Census merge(Census first, Census second) {
    return new Census(
        smallest(first.sample.followedBy(second.sample)),
        first.rows + second.rows,
        first.totalWeight + second.totalWeight,
        Math.max(first.largestWeight, second.largestWeight),
        Math.max(first.largestTarget, second.largestTarget));
  }

  private RowBlock smallest(RowBlock block) {
    int size = Math.max(FEWEST, Math.min(MOST, VALUES / block.points().dimension()));
    if (block.size() <= size) {
      return block;
    }
    double[] draws = new double[block.size()];
    Arrays.setAll(draws, i -> (double) block.draw(i, seed));
    int[] kept = Quickselect.smallest(draws, size);
    Arrays.sort(kept);
    return block.select(kept);
  }
}
