package dev.leverage.internal.model;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The function f(z) = level + slopes . (z - origin). */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record LinearFunction(double[] slopes, double[] origin, double level) implements Predictor {
  @Override
  public double constant() {
    return level - IntStream.range(0, slopes.length).mapToDouble(c -> slopes[c] * origin[c]).sum();
  }

  @Override
  public double flopsPerQuery() {
    return 0; // on the host
  }

  @Override
  public void store(Archive archive) {
    archive.settings().put("method", "linear").put("level", level);
    archive.put("slopes", slopes);
    archive.put("origin", origin);
  }

  public static LinearFunction read(Archive archive, int dimension) {
    return new LinearFunction(
        archive.vector("slopes", dimension),
        archive.vector("origin", dimension),
        archive.settings().number("level"));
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
