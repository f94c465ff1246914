package dev.leverage.internal.solver.line;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.Lanes;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A forward and a backward pass over sorted points. Each point keeps what the points on either side
 * of it say, so that its variance v when it is left out needs no subtraction, and h = v / (v + mu /
 * a^2). A query takes one step from each of its neighbours.
 */
final class KalmanSmoother implements Factorization {
  /** The points of one task. */
  private static final int RUN = 1 << 14;

  private final Problem problem;
  private final Arena arena;
  private final Solver dense;
  private final int states;
  private final int area;
  private final double rate;
  private final double[] x;

  /** The place of each of the problem's rows in {@link #x}. */
  private final int[] places;

  private final double[] sharpness;

  /** C and G for each point, before that point is observed. */
  private final double[] fromLeft;

  private final double[] fromRight;

  /** Like {@link #fromLeft}, and made for the first query. */
  private final AtomicReference<double @Nullable []> explainedFromLeft = new AtomicReference<>();

  /** Made for the first minimising function. */
  private @Nullable Factorization denseFit;

  /**
   * The points are distinct. {@code dense} solves the same problem, in an arena that outlives this
   * fit.
   */
  KalmanSmoother(Job job, Arena arena, Problem problem, Solver dense) {
    this.arena = arena;
    this.problem = problem;
    this.dense = dense;
    double nu = problem.kernel().profile().halfIntegerOrder();
    states = (int) (nu + 0.5);
    area = states * states;
    rate = Math.sqrt(2 * nu) * problem.kernel().inverseScales()[0];
    int n = problem.size();
    double[] given = problem.points().column(0);
    x = given.clone();
    Arrays.parallelSort(x);
    places = new int[n];
    Arrays.parallelSetAll(places, i -> Arrays.binarySearch(x, given[i]));
    sharpness = new double[n];
    double unit = 1 / Math.sqrt(problem.mu());
    for (int i = 0; i < n; i++) {
      sharpness[places[i]] = unit * problem.points().amplitude(i);
    }
    fromLeft = new double[n * area];
    fromRight = new double[n * area];
    Lanes.forEach(
        job,
        "filtering",
        2,
        (lane, pass) -> {
          if (pass == 0) {
            passForward(job, null);
          } else {
            passBackward(job);
          }
        });
  }

  /** What the scores take: two square matrices and a few numbers for each point. */
  static double heapBytes(Problem problem) {
    double states = problem.kernel().profile().halfIntegerOrder() + 0.5;
    return (2 * states * states + 8) * Double.BYTES * problem.size();
  }

  private void passForward(Job job, double @Nullable [] explained) {
    SquareRootFilter filter = new SquareRootFilter(states);
    filter.forward(0, Double.POSITIVE_INFINITY);
    store(filter.c, fromLeft, 0);
    for (int i = 1; i < x.length; i++) {
      job.checkInterrupt();
      double distance = (x[i] - x[i - 1]) * rate;
      if (explained == null) {
        filter.forward(sharpness[i - 1], distance);
        store(filter.c, fromLeft, i);
      } else {
        filter.forwardExplaining(sharpness[i - 1], distance);
        store(filter.explained, explained, i);
      }
    }
  }

  private void passBackward(Job job) {
    SquareRootFilter filter = new SquareRootFilter(states);
    for (int i = x.length - 2; i >= 0; i--) {
      job.checkInterrupt();
      filter.backward(sharpness[i + 1], (x[i + 1] - x[i]) * rate);
      store(filter.g, fromRight, i);
    }
  }

  @Override
  public ScoreEstimate scores(Job job) {
    double[] odds =
        map(
            job,
            "scoring",
            x.length,
            (filter, i) -> {
              load(fromLeft, i, filter.c);
              load(fromRight, i, filter.g);
              return sharpness[i] * sharpness[i] * filter.variance(filter.gain());
            });
    HatDiagonal hat = new HatDiagonal(x.length);
    double largestInverse = 0;
    for (int row = 0; row < x.length; row++) {
      int i = places[row];
      hat.set(row, odds[i] / (1 + odds[i]), 1 / (1 + odds[i]));
      largestInverse = Math.max(largestInverse, sharpness[i] * sharpness[i] / (1 + odds[i]));
    }
    // Each of n steps rounds, and the factors have the root of the dense matrix's condition number.
    double error =
        8 * Problem.EPSILON * (x.length + Math.sqrt(problem.points().trace() * largestInverse));
    problem.checkRounding(job, error);
    return ScoreEstimate.exact(hat, error);
  }

  @Override
  public double[] explained(Job job, PointSet queries) {
    double[] known = explainedFromLeft.get();
    double[] left = known == null ? new double[fromLeft.length] : known;
    if (known == null) {
      passForward(job, left);
      explainedFromLeft.set(left);
    }
    return map(
        job,
        "answering queries",
        queries.size(),
        (filter, k) -> explainedAt(queries.column(0)[k], left, filter));
  }

  private double explainedAt(double z, double[] explained, SquareRootFilter filter) {
    int found = Arrays.binarySearch(x, z);
    int right = found >= 0 ? found : -found - 1;
    // Before the first point and after the last, a step of infinite length forgets everything.
    int i = Math.max(0, right - 1);
    load(fromLeft, i, filter.c);
    load(explained, i, filter.explained);
    filter.forwardExplaining(
        sharpness[i], right > 0 ? (z - x[i]) * rate : Double.POSITIVE_INFINITY);
    int j = Math.min(x.length - 1, right);
    load(fromRight, j, filter.g);
    filter.backward(sharpness[j], right < x.length ? (x[j] - z) * rate : Double.POSITIVE_INFINITY);
    double gain = filter.gain();
    double variance = filter.variance(gain);
    return variance < 0.5 ? 1 - variance : filter.explained[0] + gain * variance;
  }

  /** The smoother carries no means, so this factors the dense matrix. */
  @Override
  public double[] minimizer(Job job, PointSet z, PointSet at) {
    if (denseFit == null) {
      try (Arena building = job.arena()) {
        denseFit = dense.fit(job, building);
        arena.onClose(building.keep()::close);
      }
    }
    return denseFit.minimizer(job, z, at);
  }

  private interface Local {
    double at(SquareRootFilter scratch, int index);
  }

  private double[] map(Job job, String stage, int count, Local local) {
    double[] values = new double[count];
    Lanes.forEach(
        job,
        stage,
        Limits.ceilDiv(count, RUN),
        (lane, run) -> {
          SquareRootFilter scratch = new SquareRootFilter(states);
          for (int i = run * RUN; i < Math.min(count, (run + 1L) * RUN); i++) {
            values[i] = local.at(scratch, i);
          }
        });
    return values;
  }

  private void store(double[] matrix, double[] all, int i) {
    System.arraycopy(matrix, 0, all, i * area, area);
  }

  private void load(double[] all, int i, double[] matrix) {
    System.arraycopy(all, i * area, matrix, 0, area);
  }
}
