package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.kernel.Distances;
import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Points in the few coordinates by which neighbours are found: centred, in length scales, and where
 * they have many, folded by random signs, which keeps distances roughly. Kernel values never come
 * from these.
 */
final class Sketch {
  private static final int MOST_COORDINATES = 32;

  /** The points whose spread chooses a cut. */
  private static final int AXIS_SAMPLE = 256;

  private final double[] origin;
  private final double[] scales;
  private final PointSet points;

  Sketch(PointSet given, KernelFunction kernel, long seed) {
    int n = given.size();
    PointSet some =
        given.select(IntStream.range(0, 33).map(k -> (int) (k * (n - 1L) / 32)).toArray());
    origin = new double[given.dimension()];
    Arrays.setAll(origin, c -> Arrays.stream(some.column(c)).sorted().toArray()[16]);
    SplittableRandom random = new SplittableRandom(seed);
    scales =
        Arrays.stream(kernel.inverseScales()).map(s -> random.nextBoolean() ? s : -s).toArray();
    points = of(given);
  }

  /** The same coordinates for other training points. */
  Sketch(PointSet given, Sketch other) {
    origin = other.origin;
    scales = other.scales;
    points = of(given);
  }

  /** As it was stored for these points. */
  Sketch(PointSet given, Archive archive) {
    origin = archive.vector("sketch_origin", given.dimension());
    scales = archive.vector("sketch_scales", given.dimension());
    points = of(given);
  }

  void store(Archive archive) {
    archive.put("sketch_origin", origin);
    archive.put("sketch_scales", scales);
  }

  /** The training points. */
  PointSet points() {
    return points;
  }

  /** Other points, in the same coordinates. */
  PointSet of(PointSet others) {
    double[][] folded = new double[Math.min(scales.length, MOST_COORDINATES)][others.size()];
    (others.size() < 1024 ? IntStream.range(0, folded.length) : Cores.range(folded.length))
        .forEach(
            to -> {
              for (int c = to; c < scales.length; c += folded.length) {
                fold(others.column(c), origin[c], scales[c], folded[to]);
              }
            });
    return others.withColumns(folded);
  }

  /** Bounded, so that points absurdly far apart overflow nothing. */
  private static void fold(double[] column, double origin, double scale, double[] sums) {
    for (int i = 0; i < sums.length; i++) {
      double offset = (column[i] - origin) * scale;
      sums[i] += offset > 1e50 ? 1e50 : offset < -1e50 ? -1e50 : offset;
    }
  }

  /** The squared distance from one sketched point to each of a set. */
  static double[] distances(PointSet set, double[] point) {
    double[] squares = new double[set.size()];
    distances(set, point, squares, 0, squares.length);
    return squares;
  }

  /** The same for a run of the set. */
  static void distances(PointSet set, double[] point, double[] squares, int from, int to) {
    double[][] columns = new double[point.length][];
    Arrays.setAll(columns, set::column);
    double[] ones = new double[point.length];
    Arrays.fill(ones, 1);
    Distances.squared(columns, point, ones, squares, from, to);
  }

  /** The least squared distance from each of a set to any of the others. */
  static double[] distances(PointSet set, PointSet others) {
    double[] least = distances(set, others.point(0));
    double[] squares = new double[least.length];
    for (int j = 1; j < others.size(); j++) {
      distances(set, others.point(j), squares, 0, squares.length);
      keepLeast(least, squares);
    }
    return least;
  }

  private static void keepLeast(double[] least, double[] values) {
    for (int i = 0; i < least.length; i++) {
      least[i] = Math.min(least[i], values[i]);
    }
  }

  static double along(double[] axis, PointSet set, int i) {
    double sum = 0;
    for (int c = 0; c < axis.length; c++) {
      sum += axis[c] * set.column(c)[i];
    }
    return sum;
  }

  /** Power iteration on a sample of the points order[first] to order[end - 1]. */
  static double[] principalAxis(
      PointSet set, int[] order, int first, int end, SplittableRandom random) {
    int size = Math.min(AXIS_SAMPLE, end - first);
    int[] rows = new int[size];
    Arrays.setAll(rows, k -> order[first + (int) ((long) k * (end - first) / size)]);
    PointSet x = set.select(rows);
    double[] axis = new double[set.dimension()];
    for (int c = 0; c < axis.length; c++) {
      double[] column = x.column(c);
      double mean = 0;
      for (double value : column) {
        mean += value / size;
      }
      for (int k = 0; k < size; k++) {
        column[k] -= mean;
      }
      axis[c] = random.nextGaussian();
    }
    for (int step = 0; step < 6; step++) {
      double[] projections = new double[size];
      for (int c = 0; c < axis.length; c++) {
        addMultiple(axis[c], x.column(c), projections);
      }
      double largest = Double.MIN_NORMAL;
      for (int c = 0; c < axis.length; c++) {
        axis[c] = dot(projections, x.column(c));
        largest = Math.max(largest, Math.abs(axis[c]));
      }
      for (int c = 0; c < axis.length; c++) {
        axis[c] /= largest;
      }
    }
    return axis;
  }

  private static void addMultiple(double times, double[] x, double[] sums) {
    for (int k = 0; k < sums.length; k++) {
      sums[k] += times * x[k];
    }
  }

  private static double dot(double[] x, double[] y) {
    double sum = 0;
    for (int k = 0; k < x.length; k++) {
      sum += x[k] * y[k];
    }
    return sum;
  }
}
