package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Quickselect;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Landmarks in groups, and for each group the k landmarks nearest to it. A point meets only those
 * of the group in which it falls. With k = m there is one group.
 */
final class NearLandmarks {
  private final PointSet all;
  private final int neighbours;
  private final Geometry geometry;
  private final PointSet sketched;
  private final int[][] nearest;

  /** What finds a point's group, where there are several. */
  private final @Nullable Cuts cuts;

  /** Unless k is all of them, the landmarks are those of the geometry's tree. */
  NearLandmarks(Geometry geometry, PointSet all, int k) {
    this.geometry = geometry;
    this.all = all;
    neighbours = Math.min(k, all.size());
    sketched = geometry.sketch().of(all);
    nearest = new int[groups(geometry.treeRows().size(), all.size(), k)][];
    cuts = groups() == 1 ? null : geometry.tree().cuts();
  }

  /** As they were stored. */
  NearLandmarks(Geometry geometry, Archive archive, int dimension) {
    this.geometry = geometry;
    all = PointSet.read(archive, "landmarks", dimension);
    int m = all.size();
    Archive.require("landmarks", m <= Landmarks.LIMIT);
    neighbours = archive.settings().count("neighbours", 1, m);
    sketched = geometry.sketch().of(all);
    nearest = new int[archive.settings().count("groups", 1, m)][];
    cuts = groups() == 1 ? null : Cuts.read(archive, sketched.dimension(), m);
    int wide = groups() == 1 ? m : Math.min(m, 2 * neighbours);
    int[] lists = archive.indices("nearest_landmarks", groups() * wide, m);
    Arrays.setAll(nearest, group -> Arrays.copyOfRange(lists, group * wide, (group + 1) * wide));
  }

  void store(Archive archive) {
    archive
        .settings()
        .put("landmarks", rank())
        .put("neighbours", neighbours)
        .put("groups", groups());
    all.store(archive, "landmarks");
    archive.put(
        "nearest_landmarks",
        Cells.joined(IntStream.range(0, groups()).toArray(), group -> nearest(group, rank())));
    if (cuts != null) {
      cuts.store(archive, rank());
    }
  }

  /** Rows at the edge of a group fare worst, so groups are as small as n rows can pay for. */
  static int groups(int n, int m, int k) {
    return k >= m ? 1 : Math.min(m, Math.max(4 * m / k, Math.min(32 * m / k, n / (8 * k))));
  }

  PointSet all() {
    return all;
  }

  /** m. */
  int rank() {
    return all.size();
  }

  /** k. */
  int neighbours() {
    return neighbours;
  }

  int groups() {
    return nearest.length;
  }

  int groupOf(PointSet sketchedPoints, int i) {
    return cuts == null ? 0 : cuts.locate(sketchedPoints, i, groups());
  }

  int groupOfRow(int row) {
    return groupOf(geometry.sketch().points(), row);
  }

  /** The landmark in whose leaf a row falls, where there are several groups. */
  int leafOf(int row) {
    return Objects.requireNonNull(cuts).locate(geometry.sketch().points(), row, rank());
  }

  int[] groupsOfQueries(PointSet queries) {
    return groupsOf(geometry.sketch().of(queries));
  }

  int[] groupsOf(PointSet sketchedPoints) {
    return Cores.range(sketchedPoints.size()).map(i -> groupOf(sketchedPoints, i)).toArray();
  }

  /** The k landmarks of a group. */
  int[] of(int group) {
    return nearest(group, neighbours);
  }

  /** Up to twice k landmarks, from the nearest to a group on. */
  int[] nearest(int group, int count) {
    int[] known;
    synchronized (nearest) {
      known = nearest[group];
    }
    if (known == null) {
      known = groups() == 1 ? IntStream.range(0, rank()).toArray() : search(group);
      synchronized (nearest) {
        nearest[group] = known;
      }
    }
    return Arrays.copyOf(known, Math.min(count, known.length));
  }

  private int[] search(int group) {
    LandmarkTree tree = geometry.tree();
    int[] own =
        IntStream.range(0, rank()).filter(leaf -> tree.ancestor(leaf, groups()) == group).toArray();
    double[] squares = Sketch.distances(sketched, sketched.select(own));
    int[] near = IntStream.range(0, rank()).toArray();
    int wide = Math.min(rank(), 2 * neighbours);
    if (wide < rank()) {
      Quickselect.partition(squares, near, 0, rank(), wide);
    }
    Quickselect.partition(squares, near, 0, wide, neighbours);
    return Arrays.copyOf(near, wide);
  }
}
