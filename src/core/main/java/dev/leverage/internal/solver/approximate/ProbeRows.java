package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.store.Archive;

/**
 * Picks from parts of a table the rows that the probes of an {@link ErrorCheck} would take from the
 * whole. Picking again from the union of what two parts have kept gives the rows for both.
 */
public final class ProbeRows {
  private final Sketch sketch;
  private final PointSet centres;
  private final long rows;

  ProbeRows(Sketch sketch, PointSet centres, long rows) {
    this.sketch = sketch;
    this.centres = centres;
    this.rows = rows;
  }

  /** The indices of the points to keep. Each point comes with random bits that stay its own. */
  public int[] keep(PointSet points, int[] bits) {
    return new Thinning(sketch.of(points), levels(bits), rows).needed(centres, ErrorCheck.THINNED);
  }

  static byte[] levels(int[] bits) {
    byte[] levels = new byte[bits.length];
    for (int i = 0; i < levels.length; i++) {
      levels[i] = Thinning.level(bits[i]);
    }
    return levels;
  }

  public void store(Archive archive) {
    archive.settings().put("rows", rows);
    sketch.store(archive);
    centres.withAmplitudes(null).store(archive, "probes");
  }

  public static ProbeRows read(Archive archive, int dimension) {
    Sketch sketch = new Sketch(new PointSet(new double[dimension][0], null), archive);
    return new ProbeRows(
        sketch,
        PointSet.read(archive, "probes", sketch.points().dimension()),
        archive.settings().whole("rows"));
  }
}
