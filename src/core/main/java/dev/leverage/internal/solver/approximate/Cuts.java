package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The cuts of a {@link LandmarkTree}. Cut t, from 1 on, moves a sketched point x to leaf t if
 * axes[t] . x > offsets[t].
 *
 * @param next the cut that follows cut t, at 2t for the points that stay and at 2t + 1 for those
 *     that move. The first cut is at 0
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
record Cuts(double[][] axes, double[] offsets, int[] next) {
  /** Which of the first {@code count} leaves holds sketched point i. */
  int locate(PointSet sketched, int i, int count) {
    int leaf = 0;
    for (int t = next[0]; t < count; ) {
      boolean moves = Sketch.along(axes[t], sketched, i) > offsets[t];
      leaf = moves ? t : leaf;
      t = next[2 * t + (moves ? 1 : 0)];
    }
    return leaf;
  }

  /** Stores the cuts between the first m leaves, of which there are at least two. */
  void store(Archive archive, int m) {
    double[][] first = Arrays.copyOf(axes, m);
    first[0] = new double[axes[1].length];
    archive.put("tree_axes", first);
    archive.put("tree_offsets", Arrays.copyOf(offsets, m));
    archive.put("tree_next", Arrays.stream(next, 0, 2 * m).map(t -> Math.min(t, m)).toArray());
  }

  static Cuts read(Archive archive, int dimension, int m) {
    int[] next = archive.indices("tree_next", 2 * m, m + 1);
    Archive.require("tree_next", IntStream.range(0, 2 * m).allMatch(at -> next[at] > at / 2));
    return new Cuts(
        archive.columns("tree_axes", dimension, m), archive.vector("tree_offsets", m), next);
  }
}
