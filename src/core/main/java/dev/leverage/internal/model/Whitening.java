package dev.leverage.internal.model;

import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;

/**
 * The map to coordinates in which some points have the identity as their covariance. A constant
 * column stays in its place, and the principal axes of the others take theirs, the longest first.
 *
 * @param count the number of points from which it was learnt
 * @param axes for each new coordinate, the weight of each column's offset from its centre
 * @param thickness for each column, the least standard deviation along an axis to which it
 *     contributes, after standardising. It is 0 where that is no more than rounding. A saved model
 *     does not keep it
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record Whitening(
    int count, double[] centres, double[][] axes, double logDeterminant, double[] thickness)
    implements Scaling {
  private static final int BLOCK = 128;

  @Override
  public PointSet place(PointSet points) {
    int n = points.size();
    double[][] placed = new double[axes.length][n];
    Cores.range((int) ((n + (BLOCK - 1L)) / BLOCK))
        .forEach(block -> place(points, block * BLOCK, placed));
    if (!Arrays.stream(placed).flatMapToDouble(Arrays::stream).allMatch(Double::isFinite)) {
      throw new IllegalArgumentException("whitening overflows a double: rescale the columns");
    }
    return points.withColumns(placed);
  }

  private void place(PointSet points, int first, double[][] placed) {
    int rows = Math.min(BLOCK, points.size() - first);
    double[][] offsets = new double[axes.length][rows];
    for (int c = 0; c < axes.length; c++) {
      for (int i = 0; i < rows; i++) {
        offsets[c][i] = points.column(c)[first + i] - centres[c];
      }
    }
    for (int k = 0; k < axes.length; k++) {
      double[] sum = new double[rows];
      for (int c = 0; c < axes.length; c++) {
        add(axes[k][c], offsets[c], sum);
      }
      System.arraycopy(sum, 0, placed[k], first, rows);
    }
  }

  private static void add(double weight, double[] x, double[] sum) {
    for (int i = 0; i < sum.length; i++) {
      sum[i] += weight * x[i];
    }
  }

  @Override
  public void store(Archive archive) {
    archive
        .settings()
        .put("whitening_count", count)
        .put("whitening_log_determinant", logDeterminant);
    archive.put("whitening_centres", centres);
    archive.put("whitening_axes", axes);
  }

  static Whitening read(Archive archive, int d) {
    return new Whitening(
        archive.settings().count("whitening_count", 1, Integer.MAX_VALUE),
        archive.vector("whitening_centres", d),
        archive.columns("whitening_axes", d, d),
        archive.settings().number("whitening_log_determinant"),
        new double[0]);
  }

  @Override
  public double[] units() {
    return ColumnScales.own(axes.length).units();
  }

  /** One more point stretches the covariance along its own direction only. */
  @Override
  public double[] asIfIncluded(double[] query) {
    double factor = Scaling.shrinkage(Arrays.stream(query).reduce(0, Math::hypot), count);
    return Arrays.stream(query).map(x -> x * factor).toArray();
  }
}
