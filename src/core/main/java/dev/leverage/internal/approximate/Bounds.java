package dev.leverage.internal.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Guaranteed bounds on every score, from landmarks alone. With G = F' F + mu I,
 *
 * <pre>
 * lo_i = f_i' G^-1 f_i,   b_i = lo_i - mu |G^-1 f_i|^2,
 * lo_i  &lt;=  h_i  &lt;=  lo_i + (sqrt(E_ii) + sqrt(b_i tr E))^2 / mu.
 * </pre>
 *
 * <p>The lower bound is operator monotonicity. The upper one is the value of h_i = min |phi_i - Phi
 * beta|^2 / mu + |beta|^2 at row i of the low-rank hat matrix. Both are widened for rounding.
 */
public final class Bounds {
  private static final int FIRST_RANK = 64;

  /** The points of largest residual, whose bounds are tried before all are computed. */
  private static final int PROBES = 256;

  private final double[] lower;
  private final double[] upper;
  private final double[] scores;
  private int rank;

  private Bounds(int n) {
    lower = new double[n];
    upper = new double[n];
    scores = new double[n];
  }

  /** The bounds that rounding leaves around exact scores with this estimated relative error. */
  public static Bounds around(double[] exact, double error) {
    Bounds bounds = new Bounds(exact.length);
    double slack = 4 * (error + Problem.EPSILON * (2 + Math.sqrt(exact.length)));
    for (int i = 0; i < exact.length; i++) {
      bounds.scores[i] = exact[i];
      bounds.lower[i] = Math.max(0, exact[i] * (1 - slack));
      bounds.upper[i] = Math.min(1, exact[i] * (1 + slack));
    }
    return bounds;
  }

  /**
   * Grows the rank until the bounds close. Stops short, with wider bounds, at {@code mostRank} or
   * once it is plain that this rank will not do.
   */
  public static Bounds within(Job job, Problem problem, double tolerance, int mostRank, long seed) {
    PointSet points = problem.points();
    int n = problem.size();
    int most = Math.min(mostRank, Landmarks.most(job, problem));
    int rows = Math.min(n, FeatureBlocks.ROWS);
    double[] residuals = new double[n];
    Arrays.fill(residuals, 1);
    try (Landmarks landmarks = new Landmarks(job, problem)) {
      Pivoting pivoting = new Pivoting(landmarks, new SplittableRandom(seed));
      double oldTrace = points.trace();
      for (int rank = Math.min(most, FIRST_RANK); ; ) {
        int old = landmarks.rank();
        landmarks.reserve(job, rank, rows);
        // The tolerance is relative, so a point of small weight needs a landmark as much as any.
        pivoting.growTo(job, rank, points.withAmplitudes(null), residuals);
        int m = landmarks.rank();
        try (Arena arena = job.arena()) {
          Round round = new Round(job, arena, landmarks, residuals);
          int[] worst =
              Quickselect.smallest(Arrays.stream(residuals).map(e -> -e).toArray(), PROBES);
          double width =
              round.bounds(points.select(worst), PointSet.gather(residuals, worst)).width();
          rank = Math.min(most, m + Math.max(FIRST_RANK, m / 2));
          // The trace falls ever more slowly, so going on at its last rate is a hopeful forecast.
          double forecast =
              m + (m - old) * Math.log(width / tolerance) / Math.log(oldTrace / round.trace);
          boolean last =
              m == old
                  || m >= most
                  || (m >= 1000 && forecast > most)
                  || !job.fits(Landmarks.doubles(job, problem, rank, rows));
          if (width <= tolerance || last) {
            Bounds all = round.bounds(points, residuals);
            if (all.width() <= tolerance || last) {
              return all;
            }
          }
          oldTrace = round.trace;
        }
      }
    }
  }

  /** The largest (upper - lower) / lower. */
  public double width() {
    return IntStream.range(0, lower.length)
        .mapToDouble(i -> upper[i] > 0 ? (upper[i] - lower[i]) / lower[i] : 0)
        .max()
        .orElseThrow();
  }

  public double[] lower() {
    return lower;
  }

  public double[] upper() {
    return upper;
  }

  public double[] scores() {
    return scores;
  }

  /** The landmarks used, or 0 for the exact method. */
  public int rank() {
    return rank;
  }

  /** G and tr E at one rank. */
  private static final class Round {
    private final Job job;
    private final Landmarks landmarks;
    private final Matrix r;
    private final double trace;

    /** One pass, which also refreshes each residual E_ii / a_i^2. */
    Round(Job job, Arena arena, Landmarks landmarks, double[] residuals) {
      this.job = job;
      this.landmarks = landmarks;
      Problem problem = landmarks.problem();
      PointSet points = problem.points();
      Summary summary =
          new FeatureBlocks(job, landmarks, points, List.of())
              .summarise(
                  arena,
                  (scratch, first, f) -> {
                    double[] squares = FeatureBlocks.rowSquares(scratch, f);
                    for (int k = 0; k < squares.length; k++) {
                      double weight = Math.pow(points.amplitude(first + k), 2);
                      residuals[first + k] = weight > 0 ? Math.max(0, 1 - squares[k] / weight) : 0;
                    }
                  });
      r = summary.factor(problem, landmarks.rank(), landmarks.rank(), problem.mu());
      trace =
          IntStream.range(0, residuals.length)
              .mapToDouble(i -> generous(points.amplitude(i), residuals[i]))
              .sum();
    }

    /** E_ii with room for its rounding, which is absolute in the sum and relative in the solve. */
    private double generous(double amplitude, double unitResidual) {
      return amplitude
          * amplitude
          * (1.25 * unitResidual + (landmarks.rank() + 8) * Problem.EPSILON);
    }

    Bounds bounds(PointSet points, double[] residuals) {
      Problem problem = landmarks.problem();
      double mu = problem.mu();
      double slack = 4 * Problem.EPSILON * (problem.points().trace() / mu + landmarks.rank() + 8);
      Bounds bounds = new Bounds(points.size());
      bounds.rank = landmarks.rank();
      new FeatureBlocks(job, landmarks, points, List.of())
          .forEach(
              "bounding",
              (scratch, first, f) -> {
                Dense.solve(job.backend(), Side.RIGHT, Op.T, 1, r, f);
                double[] lo = FeatureBlocks.rowSquares(scratch, f);
                Dense.solve(job.backend(), Side.RIGHT, Op.N, Math.sqrt(mu), r, f);
                double[] penalty = FeatureBlocks.rowSquares(scratch, f);
                for (int k = 0; k < lo.length; k++) {
                  int i = first + k;
                  double a = points.amplitude(i);
                  double e = generous(a, residuals[i]);
                  double b = Math.max(0, lo[k] - penalty[k]) + slack * lo[k];
                  double gap = Math.pow(Math.sqrt(e) + Math.sqrt(b * trace), 2) / mu;
                  // No point scores more than it would alone.
                  double alone = a * a / (a * a + mu);
                  bounds.lower[i] = Math.max(0, lo[k] * (1 - slack));
                  bounds.upper[i] = Math.min(1, Math.min(lo[k] + gap, alone) * (1 + slack));
                  bounds.scores[i] = Math.min(bounds.upper[i], lo[k] + a * a * residuals[i] / mu);
                }
              });
      return bounds;
    }
  }
}
