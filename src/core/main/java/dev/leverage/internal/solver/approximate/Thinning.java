package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Quickselect;
import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Stands in for all rows by a few hundred, as they look from one place: the nearest ones, then
 * every second row with twice its weight, then every fourth with four times, and so on outwards.
 */
final class Thinning {
  private static final int LEVELS = 32;
  private static final int BLOCK = 1024;

  /** Rows, from the nearest on, and how many rows each stands for. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  record Sample(int[] rows, double[] counts) {}

  private final PointSet sketched;

  /** One row in 2^j has a level of j or more. */
  private final byte[] levels;

  /** The rows of the whole table. */
  private final long total;

  /** Of a table of {@code total} rows, of which these are at least the {@link #needed} ones. */
  Thinning(PointSet sketched, byte[] levels, long total) {
    this.sketched = sketched;
    this.levels = levels;
    this.total = total;
  }

  Thinning(PointSet sketched, long seed) {
    this(sketched, new byte[sketched.size()], sketched.size());
    SplittableRandom random = new SplittableRandom(~seed);
    for (int i = 0; i < levels.length; i++) {
      levels[i] = level(random.nextInt());
    }
  }

  /** The level of a row that has drawn these random bits. */
  static byte level(int bits) {
    return (byte) Integer.numberOfTrailingZeros(bits | Integer.MIN_VALUE);
  }

  long total() {
    return total;
  }

  /**
   * The rows that {@link #around} may take at any of these centres, in rising order. Those of a
   * table are among those of its parts, and their number hardly depends on the table's size.
   */
  int[] needed(PointSet centres, int size) {
    int count = reserve(ring(total, size));
    BitSet needed = new BitSet();
    for (int k = 0; k < centres.size(); k++) {
      int[] taken = new int[LEVELS];
      for (int row : candidates(centres.point(k), new int[0], count)) {
        if (taken[levels[row]]++ < count) {
          needed.set(row);
        }
      }
    }
    return needed.stream().toArray();
  }

  /** How many rows to take with each weight, so that {@code size} of them reach all the others. */
  private static int ring(long others, int size) {
    int ring = size;
    while (ring > 1
        && others > size
        && ring * (Math.log(1 + (double) others / ring) / Math.log(2) + 0.2) > size) {
      ring--;
    }
    return ring;
  }

  /** About a ring of rows is taken from each level, and seldom more than this. */
  private static int reserve(int ring) {
    return 2 * ring + 16;
  }

  /** Up to {@code size} rows for all but those of the core. */
  Sample around(double[] centre, int[] core, int size) {
    int ring = ring(total - core.length, size);
    int[] rows = new int[size];
    double[] counts = new double[size];
    int taken = 0;
    for (int row : candidates(centre, core, reserve(ring))) {
      if (taken < size && levels[row] >= taken / ring) {
        counts[taken] = 1L << (taken / ring);
        rows[taken++] = row;
      }
    }
    return new Sample(Arrays.copyOf(rows, taken), Arrays.copyOf(counts, taken));
  }

  /** As {@link #around}, but starting with the nearest rows outside the core to each of these. */
  Sample aroundAndBeside(double[] centre, int[] core, int[] beside, int size) {
    int[] nearest =
        Arrays.stream(beside)
            .flatMap(row -> Arrays.stream(candidates(sketched.point(row), core, 2)).limit(2))
            .distinct()
            .limit(size / 2)
            .toArray();
    Sample rest =
        around(
            centre,
            IntStream.concat(Arrays.stream(core), Arrays.stream(nearest)).toArray(),
            size - nearest.length);
    return new Sample(
        IntStream.concat(Arrays.stream(nearest), Arrays.stream(rest.rows())).toArray(),
        DoubleStream.concat(
                DoubleStream.generate(() -> 1).limit(nearest.length), Arrays.stream(rest.counts()))
            .toArray());
  }

  /** At least the nearest {@code count} rows of each level, in order of distance. */
  private int[] candidates(double[] centre, int[] core, int count) {
    int[] excluded = Arrays.stream(core).sorted().toArray();
    double[][] keys = new double[LEVELS][2 * count];
    int[][] rows = new int[LEVELS][2 * count];
    int[] sizes = new int[LEVELS];
    double[] limits = new double[LEVELS];
    Arrays.fill(limits, Double.POSITIVE_INFINITY);
    double[] squares = new double[BLOCK];
    for (int first = 0; first < levels.length; first += BLOCK) {
      int length = Math.min(BLOCK, levels.length - first);
      measure(centre, first, length, squares);
      for (int k = 0; k < length; k++) {
        int level = levels[first + k];
        if (squares[k] < limits[level] && Arrays.binarySearch(excluded, first + k) < 0) {
          keys[level][sizes[level]] = squares[k];
          rows[level][sizes[level]++] = first + k;
          if (sizes[level] == 2 * count) {
            Quickselect.partition(keys[level], rows[level], 0, 2 * count, count);
            limits[level] = keys[level][count];
            sizes[level] = count;
          }
        }
      }
    }
    // A positive float's bits sort as it does.
    long[] keyed = new long[Arrays.stream(sizes).sum()];
    for (int level = 0, at = 0; level < LEVELS; level++) {
      for (int k = 0; k < sizes[level]; k++) {
        keyed[at++] = ((long) Float.floatToIntBits((float) keys[level][k]) << 32) | rows[level][k];
      }
    }
    Arrays.sort(keyed);
    return Arrays.stream(keyed).mapToInt(key -> (int) key).toArray();
  }

  private void measure(double[] centre, int first, int length, double[] squares) {
    Arrays.fill(squares, 0);
    for (int c = 0; c < centre.length; c++) {
      double[] column = sketched.column(c);
      double origin = centre[c];
      for (int k = 0; k < length; k++) {
        double step = column[first + k] - origin;
        squares[k] += step * step;
      }
    }
  }
}
