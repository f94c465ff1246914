package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Quickselect;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A partition of sketched points into cells of equal size, by cuts across principal axes, and
 * around each cell a halo of the nearest other points.
 */
final class Cells {
  /** Stands for a row where a cell or a halo is short. */
  static final int PADDING = -1;

  /** The rows of a cell, and of its halo, unless the accuracy needs more. */
  static final int USUAL = 256;

  /** The most rows of a cell and its halo, on any device. */
  static final int LARGEST_PATCH = 2048;

  /** Up to this many points are one cell, for which the method is exact. */
  private static final int ONE_CELL = 768;

  /** The nearest cells that supply a halo. */
  private static final int NEIGHBOURS = 12;

  private final PointSet points;
  private final int count;
  private final int haloSize;
  private final int[] order;
  private final int[] cellOf;

  /** The cut between cells c - 1 and c: left of it, axes[c] . x < offsets[c]. */
  private final double[][] axes;

  private final double[] offsets;
  private final PointSet centres;

  /** A cell and its halo will hold at most {@code size} points each, and {@code room} together. */
  Cells(Job job, PointSet sketched, int size, int room) {
    points = sketched;
    int n = points.size();
    boolean one = areOne(n, room);
    haloSize = one ? 0 : Math.min(size, room / 2);
    count = one ? 1 : Limits.ceilDiv(n, Math.min(size, room - haloSize));
    order = IntStream.range(0, n).toArray();
    cellOf = new int[n];
    axes = new double[count][];
    offsets = new double[count];
    centres = new PointSet(new double[points.dimension()][count], null);
    split(job, 0, count, new double[n]);
  }

  /** As they were stored. */
  Cells(PointSet sketched, Archive archive) {
    points = sketched;
    int n = points.size();
    count = archive.settings().count("cells", 1, n);
    haloSize = archive.settings().count("halo", 0, LARGEST_PATCH);
    order = archive.indices("cell_rows", n, n);
    Archive.require("cell_rows", patchSize() <= LARGEST_PATCH);
    axes = archive.columns("cell_axes", points.dimension(), count);
    offsets = archive.vector("cell_offsets", count);
    cellOf = new int[n];
    centres = new PointSet(new double[points.dimension()][count], null);
    IntStream.range(0, count).forEach(this::finish);
  }

  void store(Archive archive) {
    archive.settings().put("cells", count).put("halo", haloSize);
    archive.put("cell_rows", order);
    double[][] cuts = axes.clone();
    cuts[0] = new double[points.dimension()];
    archive.put("cell_axes", cuts);
    archive.put("cell_offsets", offsets);
  }

  static boolean areOne(int n, int room) {
    return n <= Math.min(ONE_CELL, room);
  }

  int count() {
    return count;
  }

  /** The rows of a cell, with its padding. */
  int size() {
    return Math.max(2, Limits.ceilDiv(order.length, count)); // a patch of one row has no matrix
  }

  /** The rows of a cell and its halo, with their padding. */
  int patchSize() {
    return haloSize + size();
  }

  PointSet centres() {
    return centres;
  }

  int cellOf(int row) {
    return cellOf[row];
  }

  private int start(int cell) {
    return (int) ((long) cell * order.length / count);
  }

  int[] members(int cell) {
    return padded(Arrays.copyOfRange(order, start(cell), start(cell + 1)), size());
  }

  /** The halo of a cell, and then its members. */
  int[] patch(int cell) {
    return IntStream.concat(
            Arrays.stream(padded(halo(cell), haloSize)), Arrays.stream(members(cell)))
        .toArray();
  }

  /** The rows of several items, one after another. */
  static int[] joined(int[] items, IntFunction<int[]> rows) {
    return Arrays.stream(items).flatMap(item -> Arrays.stream(rows.apply(item))).toArray();
  }

  private static int[] padded(int[] rows, int size) {
    int[] padded = Arrays.copyOf(rows, size);
    Arrays.fill(padded, rows.length, size, PADDING);
    return padded;
  }

  /** The cell in which sketched point i falls. */
  int locate(PointSet sketched, int i) {
    int from = 0;
    int to = count;
    while (to - from > 1) {
      int cut = (from + to) >>> 1;
      if (Sketch.along(axes[cut], sketched, i) < offsets[cut]) {
        to = cut;
      } else {
        from = cut;
      }
    }
    return from;
  }

  private int[] halo(int cell) {
    int[] candidates =
        Arrays.stream(
                Quickselect.smallest(
                    Sketch.distances(centres, centres.point(cell)), NEIGHBOURS + 1))
            .filter(other -> other != cell)
            .flatMap(other -> Arrays.stream(order, start(other), start(other + 1)))
            .toArray();
    // In many dimensions a few of the members say as much as all, and cost less.
    int step = (2 + points.dimension() / 8) * Limits.ceilDiv(size(), USUAL);
    int[] some =
        IntStream.iterate(start(cell), k -> k < start(cell + 1), k -> k + step)
            .map(k -> order[k])
            .toArray();
    double[] nearest = Sketch.distances(points.select(candidates), points.select(some));
    return Arrays.stream(Quickselect.smallest(nearest, haloSize)).map(k -> candidates[k]).toArray();
  }

  /** Notes the rows and the centre of a cell. */
  private void finish(int cell) {
    int first = start(cell);
    int end = start(cell + 1);
    for (int k = first; k < end; k++) {
      cellOf[order[k]] = cell;
      for (int c = 0; c < points.dimension(); c++) {
        centres.column(c)[cell] += points.column(c)[order[k]] / (end - first);
      }
    }
  }

  private void split(Job job, int from, int to, double[] keys) {
    int first = start(from);
    int end = start(to);
    if (to - from == 1) {
      finish(from);
      job.progress("cutting cells", (double) to / count);
      return;
    }
    int cut = (from + to) >>> 1;
    axes[cut] = Sketch.principalAxis(points, order, first, end, new SplittableRandom(cut));
    for (int k = first; k < end; k++) {
      keys[k] = Sketch.along(axes[cut], points, order[k]);
    }
    Quickselect.partition(keys, order, first, end, start(cut));
    offsets[cut] = keys[start(cut)];
    split(job, from, cut, keys);
    split(job, cut, to, keys);
  }
}
