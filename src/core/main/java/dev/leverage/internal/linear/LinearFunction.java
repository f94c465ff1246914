package dev.leverage.internal.linear;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Predictor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The function f(z) = level + slopes . (z - origin). */
public final class LinearFunction implements Predictor {
  private final double[] slopes;
  private final double[] origin;
  private final double level;

  public LinearFunction(double[] slopes, double[] origin, double level) {
    this.slopes = slopes;
    this.origin = origin;
    this.level = level;
  }

  @Override
  public double constant() {
    return level - IntStream.range(0, slopes.length).mapToDouble(c -> slopes[c] * origin[c]).sum();
  }

  public double[] slopes() {
    return slopes;
  }

  @Override
  public double flopsPerQuery() {
    return 0; // on the host
  }

  @Override
  public double[] at(Job job, PointSet queries) {
    double[] values = new double[queries.size()];
    Arrays.fill(values, level);
    for (int c = 0; c < slopes.length && values.length > 0; c++) {
      double[] column = queries.column(c);
      for (int i = 0; i < values.length; i++) {
        values[i] += slopes[c] * (column[i] - origin[c]);
      }
    }
    return values;
  }
}
