package dev.leverage.internal.solver.linear;

import dev.leverage.internal.backend.cpu.Lapack;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.ColumnScales;
import dev.leverage.internal.model.Whitening;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The principal axes of standardised columns, from their SVD. Every row counts alike. */
public final class PrincipalAxes {
  /** A column with less weight than this in an axis takes no part in it. */
  private static final double SMALLEST_LOADING = 1e-3;

  private PrincipalAxes() {}

  /** Whether this machine can find the axes. */
  public static boolean isAvailable() {
    return Lapack.isAvailable();
  }

  /** Whether these points have enough rows, and few enough columns. */
  public static boolean suits(PointSet points) {
    long varying = Arrays.stream(points.deviations()).filter(s -> s > 0).count();
    return varying < points.size() && points.dimension() <= TallSvd.MOST_COLUMNS;
  }

  /** An axis along which the points differ by rounding alone is not stretched. */
  public static Whitening whitening(Job job, PointSet points) {
    if (!suits(points)) {
      throw new IllegalArgumentException(
          "whitening needs more rows than columns, and at most %d columns, but there are %d rows of %d"
              .formatted(TallSvd.MOST_COLUMNS, points.size(), points.dimension()));
    }
    int d = points.dimension();
    ColumnScales scales = ColumnScales.of(points, false);
    List<ColumnScales.Column> columns = scales.columns();
    double[] centres = columns.stream().mapToDouble(ColumnScales.Column::mean).toArray();
    double[] units = scales.units();
    double[][] axes = new double[d][d];
    double[] thickness = new double[d];
    double logDeterminant = 0;
    for (int c = 0; c < d; c++) {
      axes[c][c] = 1 / units[c];
      thickness[c] = columns.get(c).deviation() > 0 ? 1 : 0;
      logDeterminant -= Math.log(units[c]);
    }
    int[] varying = IntStream.range(0, d).filter(c -> thickness[c] > 0).toArray();
    if (varying.length > 1) {
      double[][] standard = new double[varying.length][];
      Arrays.setAll(standard, j -> standardise(points.column(varying[j]), columns.get(varying[j])));
      TallSvd svd = new TallSvd(job, new PointSet(standard, null), false, 0, null);
      for (int k = 0; k < varying.length; k++) {
        double rounding = 0;
        for (int j = 0; j < varying.length; j++) {
          double offset = Math.abs(centres[varying[j]]) / units[varying[j]];
          rounding += 2 * Problem.EPSILON * Math.abs(svd.loading(k, j)) * (1 + offset);
        }
        // A thin axis can be one of rounding. An axis of ordinary width is what the columns say.
        boolean real = k < svd.rank() && svd.value(k) > Math.min(rounding, 0.01);
        double deviation = real ? svd.value(k) : 1;
        logDeterminant -= Math.log(deviation);
        for (int j = 0; j < varying.length; j++) {
          int c = varying[j];
          axes[varying[k]][c] = svd.loading(k, j) / deviation / units[c];
          if (Math.abs(svd.loading(k, j)) > SMALLEST_LOADING) {
            thickness[c] = Math.min(thickness[c], real ? deviation : 0);
          }
        }
      }
    }
    return new Whitening(points.size(), centres, axes, logDeterminant, thickness);
  }

  /** The second centring removes the rounding of a mean that lies far from 0. */
  private static double[] standardise(double[] values, ColumnScales.Column column) {
    double[] z =
        Arrays.stream(values).map(x -> (x / 2 - column.mean() / 2) / column.deviation()).toArray();
    double rest = Arrays.stream(z).average().orElseThrow();
    Arrays.setAll(z, i -> z[i] - rest);
    return z;
  }
}
