package dev.leverage.internal.model;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.store.Archive;

/** The units in which length scales count, as they were learnt from some points. */
public sealed interface Scaling permits ColumnScales, Whitening {
  /** Points in the coordinates that solvers see. */
  PointSet place(PointSet points);

  /** The size of one unit along each of those coordinates. */
  double[] units();

  /** The logarithm of the factor by which {@link #place} enlarges a volume. */
  double logDeterminant();

  /**
   * A placed query, moved to where it would lie had the scaling been learnt from it too. The points
   * that did shape the scaling look a little more ordinary under it than a new one does.
   */
  double[] asIfIncluded(double[] query);

  void store(Archive archive);

  static Scaling read(Archive archive, int dimension) {
    return archive.has("whitening_axes")
        ? Whitening.read(archive, dimension)
        : ColumnScales.read(archive, dimension);
  }

  /** The factor on a query's offset from the mean of n others, which is z of their deviations. */
  static double shrinkage(double z, int n) {
    return (n + 1.0) / Math.sqrt(n) / Math.hypot(Math.sqrt(n + 1.0), z);
  }
}
