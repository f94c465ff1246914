package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.Distances;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Quickselect;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A partition of the points into cells of equal size, by cuts across principal axes, and around
 * each cell a halo of the nearest other points. Distances are in length scales.
 */
final class Cells {
  /** The points whose spread chooses a cut. */
  private static final int AXIS_SAMPLE = 256;

  /** The nearest cells that supply a halo. */
  private static final int NEIGHBOURS = 12;

  private final PointSet points;
  private final double[] scales;
  private final int count;
  private final int[] order;

  /** The cut between cells c - 1 and c: left of it, axes[c] . (x - origins[c]) < offsets[c]. */
  private final double[][] axes;

  private final int[] origins;
  private final double[] offsets;

  /** By coordinate, then by cell. */
  private final double[][] centres;

  Cells(Job job, Problem problem, int count) {
    this.count = count;
    points = problem.points();
    scales = problem.kernel().inverseScales();
    order = IntStream.range(0, points.size()).toArray();
    axes = new double[count][];
    origins = new int[count];
    offsets = new double[count];
    centres = new double[scales.length][count];
    split(job, 0, count, new double[points.size()]);
  }

  int count() {
    return count;
  }

  private int start(int cell) {
    return (int) ((long) cell * order.length / count);
  }

  int[] members(int cell) {
    return Arrays.copyOfRange(order, start(cell), start(cell + 1));
  }

  /** The cell in which query i falls. */
  int locate(PointSet queries, int i) {
    int from = 0;
    int to = count;
    while (to - from > 1) {
      int cut = (from + to) >>> 1;
      if (along(cut, queries, i) < offsets[cut]) {
        to = cut;
      } else {
        from = cut;
      }
    }
    return from;
  }

  /** Up to {@code size} points outside a cell, nearest to it. */
  int[] halo(int cell, int size) {
    double[] centre = new double[scales.length];
    Arrays.setAll(centre, c -> centres[c][cell]);
    double[] toCentres = new double[count];
    Distances.squared(centres, centre, scales, toCentres, 0, count);
    int[] near = Quickselect.smallest(toCentres, NEIGHBOURS + 1);
    int[] candidates =
        Arrays.stream(near)
            .filter(other -> other != cell)
            .flatMap(other -> Arrays.stream(members(other)))
            .toArray();
    double[][] x = new double[scales.length][];
    Arrays.setAll(x, c -> PointSet.gather(points.column(c), candidates));
    double[] nearest = new double[candidates.length];
    double[] s = new double[candidates.length];
    Arrays.fill(nearest, Double.POSITIVE_INFINITY);
    // In many dimensions a few of the members say as much as all, and cost less.
    for (int k = start(cell); k < start(cell + 1); k += 2 + scales.length / 8) {
      Distances.squared(x, points.point(order[k]), scales, s, 0, s.length);
      keepLeast(nearest, s);
    }
    return Arrays.stream(Quickselect.smallest(nearest, size)).map(k -> candidates[k]).toArray();
  }

  private static void keepLeast(double[] least, double[] values) {
    for (int i = 0; i < least.length; i++) {
      least[i] = Math.min(least[i], values[i]);
    }
  }

  private void split(Job job, int from, int to, double[] keys) {
    int first = start(from);
    int end = start(to);
    if (to - from == 1) {
      for (int c = 0; c < scales.length; c++) {
        for (int k = first; k < end; k++) {
          centres[c][from] += points.column(c)[order[k]] / (end - first);
        }
      }
      job.progress("cutting cells", (double) to / count);
      return;
    }
    int cut = (from + to) >>> 1;
    origins[cut] = order[(first + end) >>> 1];
    axes[cut] = principalAxis(first, end, origins[cut]);
    for (int k = first; k < end; k++) {
      keys[k] = along(cut, points, order[k]);
    }
    Quickselect.partition(keys, order, first, end, start(cut));
    offsets[cut] = keys[start(cut)];
    split(job, from, cut, keys);
    split(job, cut, to, keys);
  }

  private double along(int cut, PointSet set, int i) {
    double sum = 0;
    for (int c = 0; c < scales.length; c++) {
      sum += axes[cut][c] * offset(set, i, origins[cut], c);
    }
    return sum;
  }

  /** Bounded, so that points absurdly far apart overflow nothing. */
  private double offset(PointSet set, int i, int origin, int c) {
    double offset = (set.column(c)[i] - points.column(c)[origin]) * scales[c];
    return offset > 1e50 ? 1e50 : offset < -1e50 ? -1e50 : offset;
  }

  /** Power iteration on a sample of the points. */
  private double[] principalAxis(int first, int end, int origin) {
    int d = scales.length;
    int size = Math.min(AXIS_SAMPLE, end - first);
    double[][] x = new double[d][size];
    double[] axis = new double[d];
    for (int c = 0; c < d; c++) {
      double mean = 0;
      for (int k = 0; k < size; k++) {
        x[c][k] = offset(points, order[first + (int) ((long) k * (end - first) / size)], origin, c);
        mean += x[c][k] / size;
      }
      for (int k = 0; k < size; k++) {
        x[c][k] -= mean;
        axis[c] += x[c][k] * x[c][k];
      }
    }
    for (int step = 0; step < 8; step++) {
      double[] projections = new double[size];
      for (int c = 0; c < d; c++) {
        for (int k = 0; k < size; k++) {
          projections[k] += axis[c] * x[c][k];
        }
      }
      double largest = Double.MIN_NORMAL;
      for (int c = 0; c < d; c++) {
        axis[c] = 0;
        for (int k = 0; k < size; k++) {
          axis[c] += projections[k] * x[c][k];
        }
        largest = Math.max(largest, Math.abs(axis[c]));
      }
      for (int c = 0; c < d; c++) {
        axis[c] /= largest;
      }
    }
    return axis;
  }
}
