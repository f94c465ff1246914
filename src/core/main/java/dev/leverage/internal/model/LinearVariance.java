package dev.leverage.internal.model;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;

/**
 * The sum of squares of some linear functions.
 *
 * @param roots for each function the slopes, and then the level at the origin
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record LinearVariance(double[][] roots, double[] origin) implements Variance {
  @Override
  public double flopsPerQuery() {
    return 0; // on the host
  }

  @Override
  public Evaluator prepare(Job job, Arena arena) {
    return this::at;
  }

  private double[] at(Job job, PointSet queries) {
    double[] sums = new double[queries.size()];
    for (double[] root : roots) {
      job.checkInterrupt();
      double[] values =
          new LinearFunction(Arrays.copyOf(root, origin.length), origin, root[origin.length])
              .at(job, queries);
      Arrays.setAll(sums, i -> sums[i] + values[i] * values[i]);
    }
    return sums;
  }

  @Override
  public void store(Archive archive) {
    archive.put("variance_roots", roots);
  }

  public static LinearVariance read(Archive archive, double[] origin) {
    return new LinearVariance(
        archive.columns("variance_roots", origin.length + 1, Archive.ANY), origin);
  }
}
