package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.random.Shuffle;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/**
 * Places landmarks at the means of the leaves of a tree over a sample of the points. The leaf whose
 * points lie farthest from their mean is cut next, across its principal axis.
 *
 * <p>Cut t moves some points of an older leaf to the new leaf t. So the first m - 1 cuts give m
 * leaves for every m, and one tree serves every number of landmarks and every lambda.
 */
final class LandmarkTree {
  private static final int SAMPLE = 1 << 17;

  /**
   * The points order[first] to order[end - 1]. {@code link} is the entry of next that leads here.
   */
  private record Leaf(int id, int first, int end, int link, double spread) {}

  private final PointSet points;
  private final int[] rows;
  private final PointSet sample;
  private final int[] order;
  private final int[] leafOf;
  private final SplittableRandom random;
  private final PriorityQueue<Leaf> open =
      new PriorityQueue<>(Comparator.comparingDouble(leaf -> -leaf.spread()));

  private final double[][] axes = new double[Landmarks.LIMIT][];
  private final double[] offsets = new double[Landmarks.LIMIT];
  private final int[] parents = new int[Landmarks.LIMIT];

  /** See {@link Cuts}. */
  private final int[] next = new int[2 * Landmarks.LIMIT];

  private int leaves = 1;

  LandmarkTree(PointSet points, Sketch sketch, long seed) {
    this.points = points;
    random = new SplittableRandom(seed);
    long n = points.size();
    int size = (int) Math.min(n, SAMPLE);
    rows = new int[size];
    Arrays.setAll(rows, k -> (int) random.nextLong(k * n / size, (k + 1) * n / size));
    sample = sketch.points().select(rows);
    order = Shuffle.indices(size, random);
    leafOf = new int[size];
    Arrays.fill(next, Integer.MAX_VALUE);
    offer(0, 0, size, 0);
  }

  /** Cuts until there are m leaves or each holds one place, and returns how many of m there are. */
  int growTo(int m) {
    while (leaves < m && !open.isEmpty()) {
      cut(open.remove());
    }
    return Math.min(m, leaves);
  }

  /** The cuts, to which growing adds. */
  Cuts cuts() {
    return new Cuts(axes, offsets, next);
  }

  /** Which of the first {@code count} leaves a later one was cut from. */
  int ancestor(int leaf, int count) {
    int found = leaf;
    while (found >= count) {
      found = parents[found];
    }
    return found;
  }

  /** The sampled rows in each of the first {@code count} leaves. */
  int[][] members(int count) {
    Buckets buckets =
        Buckets.of(Arrays.stream(leafOf).map(leaf -> ancestor(leaf, count)).toArray(), count);
    int[][] members = new int[count][];
    Arrays.setAll(
        members, leaf -> Arrays.stream(buckets.members(leaf)).map(k -> rows[k]).toArray());
    return members;
  }

  /** The means of the first m leaves, in the points' own coordinates. */
  PointSet means(int m) {
    int[][] members = members(m);
    double[][] means = new double[points.dimension()][m];
    Cores.range(means.length)
        .forEach(
            c ->
                Arrays.setAll(
                    means[c],
                    leaf -> mean(points.column(c), members[leaf], 0, members[leaf].length)));
    return new PointSet(means, null);
  }

  /** Halved offsets from one value neither cancel nor overflow. */
  private static double mean(double[] values, int[] indices, int first, int end) {
    double origin = values[indices[first]] / 2;
    double share = 1.0 / (end - first);
    double offset = 0;
    for (int k = first; k < end; k++) {
      offset += (values[indices[k]] / 2 - origin) * share;
    }
    return 2 * (origin + offset);
  }

  private void offer(int id, int first, int end, int link) {
    double[] squares = new double[end - first];
    for (int c = 0; c < sample.dimension(); c++) {
      double[] column = sample.column(c);
      double mean = mean(column, order, first, end);
      for (int k = first; k < end; k++) {
        double step = column[order[k]] - mean;
        squares[k - first] += step * step;
      }
    }
    // A point many length scales away is no worse explained than one a few away.
    double spread = 0;
    for (int k = first; k < end; k++) {
      double a = sample.amplitude(order[k]);
      spread += a * a * squares[k - first] / (1 + squares[k - first]);
      leafOf[order[k]] = id;
    }
    if (spread > 0) {
      open.add(new Leaf(id, first, end, link, spread));
    }
  }

  private void cut(Leaf leaf) {
    int first = leaf.first();
    int end = leaf.end();
    double[] axis = Sketch.principalAxis(sample, order, first, end, random);
    if (Arrays.stream(axis).allMatch(c -> c == 0)) {
      // The few points that differ from the rest were not among those that chose the axis.
      Arrays.setAll(axis, c -> random.nextGaussian());
    }
    int[] members = Arrays.copyOfRange(order, first, end);
    double[] keys = new double[members.length];
    double offset = 0;
    for (int k = 0; k < keys.length; k++) {
      keys[k] = Sketch.along(axis, sample, members[k]);
      offset += keys[k] / keys.length;
    }
    int middle = first;
    int back = end - 1;
    for (int k = 0; k < keys.length; k++) {
      order[keys[k] > offset ? back-- : middle++] = members[k];
    }
    if (middle > first && middle < end) {
      int t = leaves++;
      axes[t] = axis;
      offsets[t] = offset;
      parents[t] = leaf.id();
      next[leaf.link()] = t;
      offer(leaf.id(), first, middle, 2 * t);
      offer(t, middle, end, 2 * t + 1);
    }
  }
}
