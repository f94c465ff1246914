package dev.leverage.internal.kernel;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The median of the nonzero distances between points, or 1 where there is none.
 *
 * @param exact false where the pairs are too many, and {@link #SAMPLED_PAIRS} stood for them
 */
public record MedianDistance(double value, boolean exact) {
  public static final int SAMPLED_PAIRS = 1 << 20;

  /** Every pair is measured while pairs times (d + 8) is at most this: about a second's work. */
  private static final double EXACT_WORK = 5e9;

  private static final int STRIP = 512;

  /** Measures coordinate c in units of {@code units[c]}. */
  public static MedianDistance of(PointSet points, double[] units) {
    // One power of two brings the largest spread between 1 and 2^450. Squares then stay in range,
    // also those of the bulk beside one huge cell.
    double[] deviations = points.deviations();
    double spread = 0;
    for (int c = 0; c < units.length; c++) {
      spread = Math.max(spread, deviations[c] / units[c]);
    }
    if (spread == 0) {
      return new MedianDistance(1, true);
    }
    int exponent = Math.getExponent(spread);
    double unit = Math.scalb(1.0, Math.max(exponent - 450, Math.min(exponent, 0)));
    double[] scales = Arrays.stream(units).map(u -> 1 / (u * unit)).toArray();
    double pairs = points.size() * (points.size() - 1.0) / 2;
    if (pairs > SAMPLED_PAIRS && pairs * (units.length + 8) > EXACT_WORK) {
      double[] sample = sample(points, scales, SAMPLED_PAIRS);
      return new MedianDistance(
          unit * middle(new Tally(0, Double.MAX_VALUE).add(sample, sample.length)), false);
    }
    // A sample brackets the median, and one pass over all pairs keeps only what lies inside.
    double[] sample = sample(points, scales, (int) Math.min(1 << 17, Math.pow(pairs, 2.0 / 3)));
    Arrays.sort(sample);
    for (int margin = 2 * (int) Math.sqrt(sample.length) + 1; ; margin *= 2) {
      int below = sample.length / 2 - margin;
      int above = sample.length / 2 + margin;
      double low = below < 0 ? 0 : sample[below];
      double high = above < sample.length ? sample[above] : Double.MAX_VALUE;
      double median = middle(allPairs(points, scales, low, high));
      if (!Double.isNaN(median)) {
        return new MedianDistance(unit * median, true);
      }
    }
  }

  /** Nonzero squared distances of random pairs. The seed is fixed, so the result repeats. */
  private static double[] sample(PointSet points, double[] scales, int count) {
    SplittableRandom random = new SplittableRandom(0);
    int n = points.size();
    int[] from = random.ints(count, 0, n).toArray();
    int[] to = random.ints(count, 0, n).toArray();
    double[] squares = between(points, scales, from, to);
    // Where nearly all points coincide, the distances from one of those are the nonzero ones.
    return squares.length > 0
        ? squares
        : between(
            points,
            scales,
            IntStream.generate(() -> from[0]).limit(n).toArray(),
            IntStream.range(0, n).toArray());
  }

  private static double[] between(PointSet points, double[] scales, int[] from, int[] to) {
    double[] squares = new double[from.length];
    for (int c = 0; c < scales.length; c++) {
      double[] x = points.column(c);
      for (int k = 0; k < from.length; k++) {
        double step = (x[from[k]] - x[to[k]]) * scales[c];
        squares[k] += step * step;
      }
    }
    return Arrays.stream(squares).filter(s -> s > 0).toArray();
  }

  private static Tally allPairs(PointSet points, double[] scales, double low, double high) {
    int n = points.size();
    return IntStream.range(0, (n + STRIP - 1) / STRIP)
        .parallel()
        .mapToObj(
            strip -> {
              int top = strip * STRIP;
              double[][] x = new double[scales.length][];
              Arrays.setAll(x, c -> Arrays.copyOfRange(points.column(c), top, top + STRIP));
              double[] y = new double[scales.length];
              double[] s = new double[STRIP];
              Tally tally = new Tally(low, high);
              for (int j = top + 1; j < n; j++) {
                for (int c = 0; c < y.length; c++) {
                  y[c] = points.column(c)[j];
                }
                Distances.squared(x, y, scales, s, 0, Math.min(STRIP, j - top));
                tally.add(s, Math.min(STRIP, j - top));
              }
              return tally;
            })
        .reduce(Tally::merge)
        .orElseThrow();
  }

  /** The median distance, or NaN if it lies outside the tally's bracket. */
  private static double middle(Tally tally) {
    double[] inside = tally.inside.build().sorted().toArray();
    long lower = (tally.nonzero - 1) / 2;
    return (Math.sqrt(tally.at(lower, inside)) + Math.sqrt(tally.at(tally.nonzero / 2, inside)))
        / 2;
  }

  /** Counts nonzero values by their place around a bracket, and keeps those strictly inside it. */
  private static final class Tally {
    private final double low;
    private final double high;
    private final DoubleStream.Builder inside = DoubleStream.builder();
    private long nonzero;
    private long below;
    private long atLow;
    private long atHigh;

    Tally(double low, double high) {
      this.low = low;
      this.high = high;
    }

    Tally add(double[] values, int count) {
      // Bits order non-negative doubles, and a difference's sign counts without a branch.
      long lowBits = Math.max(1, Double.doubleToRawLongBits(low));
      long highBits = Double.doubleToRawLongBits(high);
      long zeros = 0;
      long smaller = 0;
      for (int i = 0; i < count; i++) {
        long bits = Double.doubleToRawLongBits(values[i]);
        zeros += (bits - 1) >>> 63;
        smaller += (bits - lowBits) >>> 63;
        if (((bits - lowBits) | (highBits - bits)) >= 0) {
          keep(values[i]);
        }
      }
      nonzero += count - zeros;
      below += smaller - zeros;
      return this;
    }

    private void keep(double value) {
      if (value == low) {
        atLow++;
      } else if (value == high) {
        atHigh++;
      } else {
        inside.add(value);
      }
    }

    Tally merge(Tally other) {
      nonzero += other.nonzero;
      below += other.below;
      atLow += other.atLow;
      atHigh += other.atHigh;
      other.inside.build().forEach(inside);
      return this;
    }

    double at(long rank, double[] sorted) {
      long index = rank - below - atLow;
      if (rank < below || index >= sorted.length + atHigh) {
        return Double.NaN;
      }
      return index < 0 ? low : index < sorted.length ? sorted[(int) index] : high;
    }
  }
}
