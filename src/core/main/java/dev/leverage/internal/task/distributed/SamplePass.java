package dev.leverage.internal.task.distributed;

import dev.leverage.internal.kernel.Quickselect;
import dev.leverage.internal.runtime.Dispatcher;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;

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

  /** What is known of some rows. The sample holds all whose draws are up to its bound. */
  static final class Census implements Serializable {
    private static final long serialVersionUID = 1;

    private final RowBlock sample;
    private final double bound;
    final long rows;
    final double totalWeight;
    final double largestWeight;
    final double largestTarget;

    private Census(
        RowBlock sample,
        double bound,
        long rows,
        double totalWeight,
        double largestWeight,
        double largestTarget) {
      this.sample = sample;
      this.bound = bound;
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
        block,
        Double.POSITIVE_INFINITY,
        block.size(),
        Arrays.stream(block.weights()).sum(),
        Arrays.stream(block.weights()).max().orElseThrow(),
        Arrays.stream(block.targets()).map(Math::abs).max().orElseThrow());
  }

  @Override
  public Census merge(Census first, Census second) {
    double bound = Math.min(first.bound, second.bound);
    RowBlock both = within(first, bound).followedBy(within(second, bound));
    RowBlock kept = smallest(both);
    return new Census(
        kept,
        kept.size() < both.size() ? Arrays.stream(draws(kept)).max().orElseThrow() : bound,
        first.rows + second.rows,
        first.totalWeight + second.totalWeight,
        Math.max(first.largestWeight, second.largestWeight),
        Math.max(first.largestTarget, second.largestTarget));
  }

  /** The sample of a whole table, in a random order. */
  RowBlock sample(Census census) {
    return smallest(census.sample).shuffled(seed);
  }

  private RowBlock within(Census census, double bound) {
    if (census.bound == bound) {
      return census.sample;
    }
    double[] draws = draws(census.sample);
    return census.sample.select(
        IntStream.range(0, draws.length).filter(i -> draws[i] <= bound).toArray());
  }

  private double[] draws(RowBlock block) {
    double[] draws = new double[block.size()];
    Arrays.setAll(draws, i -> (double) block.draw(i, seed));
    return draws;
  }

  private RowBlock smallest(RowBlock block) {
    int size = Math.max(FEWEST, Math.min(MOST, VALUES / block.points().dimension()));
    if (block.size() <= size) {
      return block;
    }
    int[] kept = Quickselect.smallest(draws(block), size);
    return block.select(kept);
  }
}
