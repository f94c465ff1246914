package dev.leverage.internal.model;

import dev.leverage.internal.kernel.MedianDeviation;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A unit for each column. The points stay as they are, so their differences keep every digit. */
public record ColumnScales(List<Column> columns) implements Scaling {
  /** A value is gross at this many times the root mean square of the smaller deviations. */
  private static final double GROSS = 15;

  /**
   * The mean and the standard deviation of the {@code count} values that lie from low to high.
   *
   * @param count 0 where the column keeps its own unit
   * @param beyond the distance from the middle of that range to the nearest value outside, or 0
   */
  public record Column(
      double mean, double deviation, int count, double low, double high, double beyond) {
    static Column of(double[] values, double low, double high, double beyond) {
      PointSet column = new PointSet(new double[][] {values}, null);
      double deviation = column.deviations()[0];
      double mean = deviation == 0 ? values[0] : column.weightedMean(values);
      return new Column(mean, deviation, values.length, low, high, beyond);
    }

    static Column of(double[] values) {
      return of(values, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, 0);
    }

    /** Where the other values are all equal, the gross ones are all that the column says. */
    static Column withoutGross(double[] values) {
      double median = MedianDeviation.of(values).centre();
      double[] rising =
          Arrays.stream(values)
              .map(x -> Math.abs(x - median))
              .filter(r -> r > 0)
              .sorted()
              .toArray();
      // A long tail raises the limit as it goes, and a gap stops it.
      double length = 0;
      double limit = Double.POSITIVE_INFINITY;
      int k = 0;
      for (; k < rising.length && (2 * k < rising.length || rising[k] <= limit); k++) {
        length = Math.hypot(length, rising[k]);
        limit = GROSS * length / Math.sqrt(k + 1);
      }
      double low = median - limit;
      double high = median + limit;
      Column bulk =
          of(
              Arrays.stream(values).filter(x -> x >= low && x <= high).toArray(),
              low,
              high,
              k < rising.length ? rising[k] : 0);
      return bulk.deviation > 0 ? bulk : of(values);
    }

    /** A constant keeps its unit, unless that is so small that its rounding would show. */
    double unit() {
      if (deviation > 0) {
        return deviation;
      }
      return PointSet.isWhole(new double[] {mean}) ? 1 : Math.max(1, unitBeyondRounding(mean));
    }

    double asIfIncluded(double x) {
      if (count == 0 || x < low || x > high) {
        return x;
      }
      if (deviation == 0) {
        boolean same = PointSet.isConstant(new double[] {mean, x});
        return same ? x : mean + unit() * (count + 1.0) / Math.sqrt(count);
      }
      // One more large value raises the limit, which can let the nearest gross one in.
      double raised = Math.hypot(high / 2 - low / 2, GROSS * (x - mean) / Math.sqrt(count));
      double wider =
          beyond <= raised ? Math.hypot(deviation, beyond / Math.sqrt(count)) : deviation;
      double z = Math.max(-1e100, Math.min(1e100, (x - mean) / wider));
      return mean + z * Scaling.shrinkage(z, count) * deviation;
    }
  }

  /** A unit in which the rounding of this value is too small to change a distance. */
  public static double unitBeyondRounding(double value) {
    return 0x1p26 * Math.ulp(value);
  }

  /** The columns' own units. */
  public static ColumnScales own(int dimension) {
    return new ColumnScales(Collections.nCopies(dimension, new Column(0, 1, 0, 0, 0, 0)));
  }

  /** Standard deviations, with divisor n. The robust ones leave gross values out. */
  public static ColumnScales of(PointSet points, boolean robust) {
    return new ColumnScales(
        IntStream.range(0, points.dimension())
            .mapToObj(points::column)
            .map(robust ? Column::withoutGross : Column::of)
            .toList());
  }

  @Override
  public void store(Archive archive) {
    // The format has no infinities.
    archive.put(
        "column_scales",
        Stream.<ToDoubleFunction<Column>>of(
                Column::mean,
                Column::deviation,
                Column::count,
                Column::low,
                Column::high,
                Column::beyond)
            .map(
                part ->
                    columns.stream()
                        .mapToDouble(part)
                        .map(x -> Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, x)))
                        .toArray())
            .toArray(double[][]::new));
  }

  static ColumnScales read(Archive archive, int dimension) {
    double[][] x = archive.columns("column_scales", dimension, 6);
    Archive.require(
        "column_scales",
        Stream.of(x[1], x[2]).flatMapToDouble(Arrays::stream).allMatch(size -> size >= 0));
    return new ColumnScales(
        IntStream.range(0, dimension)
            .mapToObj(c -> new Column(x[0][c], x[1][c], (int) x[2][c], x[3][c], x[4][c], x[5][c]))
            .toList());
  }

  @Override
  public PointSet place(PointSet points) {
    return points;
  }

  @Override
  public double[] units() {
    return columns.stream().mapToDouble(Column::unit).toArray();
  }

  @Override
  public double logDeterminant() {
    return 0;
  }

  @Override
  public double[] asIfIncluded(double[] query) {
    double[] moved = new double[query.length];
    Arrays.setAll(moved, c -> columns.get(c).asIfIncluded(query[c]));
    return moved;
  }
}
