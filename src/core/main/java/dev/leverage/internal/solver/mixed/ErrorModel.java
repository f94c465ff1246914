package dev.leverage.internal.solver.mixed;

import dev.leverage.internal.kernel.Distances;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Quickselect;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.random.Shuffle;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.exact.BatchedScores;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Predicts the relative error that float32 leaves in the scores of some rows, for any head.
 *
 * <p>The factor reduces a row's residual variance E_ii to its variance when it is left out, which
 * is the odds h / (1 - h) in the same unit. Rounding is magnified by the ratio of the two. The odds
 * do not depend on the head, so once they are known roughly, a head can be judged before it is
 * used.
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
record ErrorModel(int[] rows, double[] odds) {
  /** Relative errors of the scores. */
  record Errors(double percentile99, double largest) {
    boolean meetTargets() {
      return percentile99 <= 1e-5 && largest <= 1e-3;
    }
  }

  /**
   * The error is about SLOPE times the ratio, plus BASE. Rounding is random, so the worst row may
   * be off by SPREAD times that. benchmarks/studies/mixed.py holds all three against measured
   * errors.
   */
  private static final double SLOPE = 4.5 * 0x1p-24;

  private static final double SPREAD = 3;

  private static final double BASE = 2e-6;

  private static final int PROBES = 64;
  private static final int NEIGHBOURS = 256;

  /**
   * From random rows, each solved in float64 among its nearest neighbours. That overstates the
   * odds, so this model is hopeful.
   */
  static ErrorModel ofProbes(Job job, Problem problem, long seed) {
    PointSet points = problem.points();
    int n = points.size();
    int[] rows =
        Arrays.copyOf(Shuffle.indices(n, new SplittableRandom(seed)), Math.min(PROBES, n / 16));
    double[][] columns = new double[points.dimension()][];
    Arrays.setAll(columns, points::column);
    double[] squares = new double[n];
    List<Problem> patches = new ArrayList<>();
    for (int row : rows) {
      job.checkInterrupt();
      Distances.squared(
          columns, points.point(row), problem.kernel().inverseScales(), squares, 0, n);
      IntStream others =
          Arrays.stream(Quickselect.smallest(squares, Math.min(NEIGHBOURS, n / 8)))
              .filter(i -> i != row);
      patches.add(
          problem.withPoints(points.select(IntStream.concat(IntStream.of(row), others).toArray())));
    }
    @Nullable ScoreEstimate[] solved = BatchedScores.of(job.silent(), patches);
    double[] odds = new double[rows.length];
    for (int k = 0; k < rows.length; k++) {
      ScoreEstimate patch = solved[k];
      odds[k] = patch == null ? Double.POSITIVE_INFINITY : odds(patch.hat(), 0);
    }
    return new ErrorModel(rows, odds);
  }

  /** From the scores of all rows, however wrong they are, or from none. */
  static ErrorModel ofScores(Problem problem, @Nullable HatDiagonal hat) {
    PointSet points = problem.points();
    double total = points.trace() + problem.mu();
    double[] odds = new double[points.size()];
    for (int i = 0; i < odds.length; i++) {
      double least = points.amplitude(i) * points.amplitude(i) / total; // were all points equal
      odds[i] = hat != null && odds(hat, i) > least ? odds(hat, i) : least;
    }
    return new ErrorModel(IntStream.range(0, odds.length).toArray(), odds);
  }

  private static double odds(HatDiagonal hat, int i) {
    return hat.scores()[i] / hat.complements()[i];
  }

  /** With the ratios taken {@code margin} times as large. */
  Errors errors(Head head, double margin) {
    double[] errors =
        IntStream.range(0, rows.length)
            .mapToDouble(k -> BASE + margin * SLOPE * Math.max(0, head.residual(rows[k])) / odds[k])
            .sorted()
            .toArray();
    return new Errors(errors[(int) (0.99 * errors.length)], SPREAD * errors[errors.length - 1]);
  }
}
