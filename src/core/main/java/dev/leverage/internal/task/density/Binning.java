package dev.leverage.internal.task.density;

import dev.leverage.internal.kernel.PointSet;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Makes a trial fit cheap, by merging points that the kernel can hardly tell apart. */
final class Binning {
  /** Moving weight this little changes an estimate by about 0.1%. */
  private static final double CELLS_PER_LENGTH_SCALE = 10;

  /** In more dimensions few points share a cell. */
  private static final int MOST_DIMENSIONS = 3;

  private Binning() {}

  /**
   * One point for each occupied cell of a fine grid, with all its weight, at its centre of mass.
   */
  static PointSet of(PointSet points, double[] lengthScales) {
    int d = points.dimension();
    if (d > MOST_DIMENSIONS) {
      return points;
    }
    Map<List<Double>, double[]> cells = new LinkedHashMap<>();
    for (int i = 0; i < points.size(); i++) {
      double[] x = points.point(i);
      double weight = Math.pow(points.amplitude(i), 2);
      if (weight > 0) {
        double[] lump =
            cells.computeIfAbsent(cell(x, lengthScales), key -> Arrays.copyOf(x, d + 1));
        lump[d] += weight;
        for (int c = 0; c < d; c++) {
          lump[c] += weight / lump[d] * (x[c] - lump[c]);
        }
      }
    }
    Collection<double[]> lumps = cells.values();
    double[][] columns = new double[d][];
    Arrays.setAll(columns, c -> lumps.stream().mapToDouble(lump -> lump[c]).toArray());
    return new PointSet(columns, lumps.stream().mapToDouble(lump -> Math.sqrt(lump[d])).toArray());
  }

  private static List<Double> cell(double[] x, double[] lengthScales) {
    return IntStream.range(0, x.length)
        .mapToObj(c -> Math.floor(x[c] / lengthScales[c] * CELLS_PER_LENGTH_SCALE))
        .toList();
  }
}
