package dev.leverage.internal.task;

import dev.leverage.internal.kernel.MedianDistance;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.solver.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A user's points and kernel, checked and put in the form that solvers take. */
public final class TrainingSet {
  private final PointSet all;
  private final int @Nullable [] rows;
  private final int[] idleRows;
  private final PointSet points;
  private final double largestWeight;
  private final KernelSpec kernel;
  private final List<String> notes = new ArrayList<>();

  public TrainingSet(WeightedPoints given, KernelSpec kernel) {
    all = given.set();
    int size = all.size();
    if (size == 0) {
      throw new IllegalArgumentException("there are no points");
    }
    double[] weights = given.weights();
    if (weights == null) {
      rows = null;
      idleRows = new int[0];
      points = all;
      largestWeight = 1.0 / size;
    } else {
      double largest = Arrays.stream(weights).max().orElseThrow();
      if (largest == 0) {
        throw new IllegalArgumentException("every weight is 0");
      }
      PointSet weighted =
          all.withAmplitudes(
              Arrays.stream(weights).map(w -> Math.sqrt(w) / Math.sqrt(largest)).toArray());
      idleRows = IntStream.range(0, size).filter(i -> weights[i] == 0).toArray();
      rows =
          idleRows.length == 0
              ? null
              : IntStream.range(0, size).filter(i -> weights[i] > 0).toArray();
      points = rows == null ? weighted : weighted.select(rows);
      largestWeight = largest;
    }
    this.kernel = fixLengthScales(kernel);
  }

  /** The same kernel with its length scales fixed in the points' own units. */
  private KernelSpec fixLengthScales(KernelSpec given) {
    boolean open = given.lengthScales().length == 0;
    if (given.isLinear() || !(given.standardized() || open)) {
      return given;
    }
    double[] units = given.standardized() ? points.deviations() : new double[points.dimension()];
    Arrays.setAll(units, c -> units[c] == 0 ? 1 : units[c]);
    KernelSpec scaled = given;
    if (open) {
      MedianDistance median = MedianDistance.of(points, units);
      notes.add(
          "length scale "
              + median.value()
              + (given.standardized() ? " standard deviations" : "")
              + ", the median distance"
              + (median.exact() ? "" : " of " + MedianDistance.SAMPLED_PAIRS + " random pairs"));
      scaled = given.withLengthScales(median.value());
    }
    if (!given.standardized()) {
      return scaled;
    }
    double[] scales = scaled.scalesFor(units.length);
    Arrays.setAll(scales, c -> scales[c] * units[c]);
    return given.withLengthScales(scales);
  }

  public Problem problem(double lambda) {
    return new Problem(points, kernel.function(points.dimension()), ridge(lambda), lambda);
  }

  /** The mu that goes with the amplitudes and a kernel scaled to k(0) = 1. */
  public double ridge(double lambda) {
    Lambda.check(lambda);
    double mu = lambda / largestWeight / kernel.variance();
    if (!(mu >= 1e-300 && mu <= 1e300)) {
      throw new IllegalArgumentException(
          "lambda = "
              + lambda
              + " is out of range: divided by the largest weight, which is 1/n in a sample, it must lie from 1e-300 to 1e300");
    }
    return mu;
  }

  /** The points of positive weight. */
  public PointSet points() {
    return points;
  }

  /** The points of weight 0. */
  public PointSet idlePoints() {
    return all.select(idleRows);
  }

  /** The user's index of one of {@link #points}. */
  int row(int index) {
    return rows == null ? index : rows[index];
  }

  /** The kernel with its length scales fixed. */
  public KernelSpec kernel() {
    return kernel;
  }

  /** The choices made here. */
  public List<String> notes() {
    return notes;
  }

  /** A job's report, with the choices made here. */
  public JobReport report(Job job) {
    return job.report().with(notes, List.of());
  }

  /** Of one value for each of the user's rows, those of positive weight. */
  double[] gather(double[] values) {
    return rows == null ? values : PointSet.gather(values, rows);
  }

  /** Of one value for each of the user's rows, those of weight 0. */
  double[] gatherIdle(double[] values) {
    return PointSet.gather(values, idleRows);
  }

  /** One value for each of the user's rows, with 0 for those of weight 0. */
  double[] spread(double[] values) {
    return spread(values, new double[idleRows.length]);
  }

  /** One value for each of the user's rows, from those of positive weight and the others. */
  public double[] spread(double[] values, double[] idle) {
    if (rows == null) {
      return values;
    }
    double[] both = new double[all.size()];
    PointSet.scatter(values, rows, both);
    PointSet.scatter(idle, idleRows, both);
    return both;
  }
}
