package dev.leverage;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A user's points and kernel, checked and put in the form that algorithms take. */
final class Setup {
  private final PointSet all;
  private final int @Nullable [] rows;
  private final int[] idleRows;
  private final PointSet points;
  private final double largestWeight;
  private final Kernel kernel;
  private final List<String> notes = new ArrayList<>();

  Setup(Points given, Kernel kernel) {
    all = given.set();
    int size = given.size();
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
    this.kernel = kernel.resolve(points, notes::add);
  }

  static void checkLambda(double lambda) {
    if (!(lambda > 0 && lambda < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException("lambda must be positive and finite, not " + lambda);
    }
  }

  Problem problem(double lambda) {
    return new Problem(points, kernel.function(points.dimension()), ridge(lambda), lambda);
  }

  /** The mu that goes with the amplitudes and a kernel scaled to k(0) = 1. */
  double ridge(double lambda) {
    checkLambda(lambda);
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
  PointSet points() {
    return points;
  }

  /** The points of weight 0. */
  PointSet idlePoints() {
    return all.select(idleRows);
  }

  /** The user's index of one of {@link #points}. */
  int row(int index) {
    return rows == null ? index : rows[index];
  }

  /** The kernel with its length scales fixed. */
  Kernel kernel() {
    return kernel;
  }

  /** The choices made here. */
  List<String> notes() {
    return notes;
  }

  /** Adds the choices made here to a job's notes, and closes its record. */
  Provenance provenance(Job job) {
    notes.forEach(job::note);
    return new Provenance(job);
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
  double[] spread(double[] values, double[] idle) {
    if (rows == null) {
      return values;
    }
    double[] both = new double[all.size()];
    PointSet.scatter(values, rows, both);
    PointSet.scatter(idle, idleRows, both);
    return both;
  }
}
