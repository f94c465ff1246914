package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.store.Archive;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the approximate method learns of where the points lie. Each part is built when it is first
 * needed, and none depends on lambda, so the solvers along a path share one of these.
 */
public final class Geometry {
  private final PointSet points;
  private final KernelFunction kernel;
  private final long seed;
  private final Map<Integer, PointSet> landmarks = new HashMap<>();
  private final Map<List<Integer>, Cells> cells = new HashMap<>();
  private @Nullable Sketch sketch;
  private @Nullable Thinning thinning;
  private @Nullable LandmarkTree tree;

  /** Where the table is not at hand, the geometry of a uniform sample of it. */
  private @Nullable Geometry sample;

  public Geometry(PointSet points, KernelFunction kernel, long seed) {
    this.points = points;
    this.kernel = kernel;
    this.seed = seed;
  }

  /** That of a saved fit, which brings its own landmarks and any cells. */
  static Geometry read(Archive archive, Problem problem) {
    Geometry geometry =
        new Geometry(problem.points(), problem.kernel(), archive.settings().whole("seed"));
    geometry.sketch = new Sketch(problem.points(), archive);
    return geometry;
  }

  /**
   * That of a table of which this one is a uniform sample. Its points are only the rows near the
   * probes, with their levels in a {@link Thinning}.
   */
  Geometry ofTable(PointSet near, byte[] levels, long rows) {
    Geometry table = new Geometry(near, kernel, seed);
    table.sample = this;
    table.tree = tree();
    table.sketch = new Sketch(near, sketch());
    table.thinning = new Thinning(table.sketch.points(), levels, rows);
    return table;
  }

  /** Cells need all the rows. */
  boolean hasAllRows() {
    return sample == null;
  }

  /** The sketched rows that the tree's indices count. */
  PointSet treeRows() {
    return (sample == null ? this : sample).sketch().points();
  }

  void store(Archive archive) {
    archive.settings().put("seed", seed);
    sketch().store(archive);
  }

  long seed() {
    return seed;
  }

  synchronized Sketch sketch() {
    if (sketch == null) {
      sketch = new Sketch(points, kernel, seed);
    }
    return sketch;
  }

  synchronized LandmarkTree tree() {
    if (tree == null) {
      tree = new LandmarkTree(points, sketch(), seed);
    }
    return tree;
  }

  /** Up to m landmarks. */
  synchronized PointSet landmarks(int m) {
    return landmarks.computeIfAbsent(tree().growTo(m), tree()::means);
  }

  /** These take long, so they have a lock of their own, for which other queries do not wait. */
  Cells cells(Job job, int size) {
    int room = patchRoom(job);
    PointSet sketched = sketch().points();
    synchronized (cells) {
      return cells.computeIfAbsent(
          List.of(size, room), key -> new Cells(job, sketched, size, room));
    }
  }

  /** The cells whose rows correct queries: those of the fit, if it has any. */
  Cells around(Job job, @Nullable Cells ofFit) {
    return ofFit != null ? ofFit : cells(job, Cells.USUAL);
  }

  synchronized Thinning thinning() {
    if (thinning == null) {
      thinning = new Thinning(sketch().points(), seed);
    }
    return thinning;
  }

  /** The most points in a patch, which leaves a probe room for others. */
  int patchRoom(Job job) {
    return Math.min(room(job) / 2, job.backend().limits().largestTile());
  }

  /** The most points whose coordinates, or kernel matrix, one buffer of the device holds. */
  int room(Job job) {
    Limits limits = job.backend().limits();
    long byPoints = limits.bufferLength() / (points.dimension() + 1);
    return (int) Math.min(byPoints, Math.min(2 * Cells.LARGEST_PATCH, limits.largestSquare()));
  }
}
