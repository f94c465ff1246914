package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.random.Shuffle;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.Lanes;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Scores and leverage from landmarks and the local residual, as {@link Patch} derives them.
 *
 * <p>The error is estimated on a few probe cells, as the change from a coarser fit: half the
 * landmarks, and a quarter of the halo. Halving the landmarks alone would change little where they
 * are far too few. The rank doubles until that estimate is small.
 */
final class LandmarkFactorization implements Factorization {
  private static final int CELL = 256;
  private static final int HALO = 256;

  /** Up to this many points are one cell, for which the method is exact. */
  private static final int ONE_CELL = 768;

  static final int FIRST_RANK = 64;
  private static final int LAST_RANK = 2048;
  private static final int PROBES = 12;

  /** The estimated median and 99th percentile of the relative error at which the rank is enough. */
  private static final ErrorSize ENOUGH = new ErrorSize(0.04, 0.45);

  /** The estimate above which the result draws a warning. */
  private static final ErrorSize ROUGH = new ErrorSize(0.06, 0.7);

  /** Relative errors of the scores. */
  private record ErrorSize(double median, double percentile99) {
    boolean within(ErrorSize other) {
      return median <= other.median && percentile99 <= other.percentile99;
    }
  }

  private final Problem problem;
  private final Landmarks landmarks;
  private final Cells cells;
  private final int halo;
  private final int[] probes;
  private final double[] residuals;
  private final Matrix precision;
  private ErrorSize error = new ErrorSize(0, 0);
  private double rounding;

  /** Fits into an arena that must outlive the fit. */
  LandmarkFactorization(Job job, Arena arena, Problem problem, LandmarkChoice choice) {
    this.problem = problem;
    int n = problem.size();
    PointSet given = choice.given();
    int wanted = given != null ? given.size() : Math.min(n, choice.rank());
    int last = wanted > 0 ? wanted : Math.min(Math.min(n, LAST_RANK), Landmarks.most(job, problem));
    // A patch must fit one buffer, also on a device with small ones.
    Limits limits = job.backend().limits();
    int room =
        Math.min(
            Math.min(limits.largestSquare(), limits.largestTile()),
            limits.rowsToStream(Math.max(last, problem.kernel().dimension() + 1)));
    halo = Math.min(HALO, room / 2);
    cells =
        new Cells(
            job,
            problem,
            n <= Math.min(ONE_CELL, room) ? 1 : Limits.ceilDiv(n, Math.min(CELL, room - halo)));
    SplittableRandom random = new SplittableRandom(choice.seed());
    int probeCount = Math.min(PROBES, cells.count());
    double phase = random.nextDouble();
    probes =
        IntStream.range(0, probeCount)
            .map(k -> (int) ((k + phase) * cells.count() / probeCount))
            .toArray();
    residuals = new double[n];
    Arrays.fill(residuals, 1);
    landmarks = new Landmarks(job, problem);
    arena.onClose(landmarks::close);
    precision = grow(job, arena, last, wanted > 0, given, random);
    job.log()
        .note(
            String.format(
                Locale.ROOT,
                "approximate with %d landmarks and seed %d, estimated relative error %.2g (median) and %.2g (99th percentile)",
                rank(),
                choice.seed(),
                error.median(),
                error.percentile99()));
    if (!error.within(ROUGH)) {
      job.log()
          .warn(
              String.format(
                  Locale.ROOT,
                  "the approximation is rough: its relative error, estimated at %.2g (median) and %.2g (99th percentile), may be several times that. More landmarks, a larger lambda or a longer length scale lower it",
                  error.median(),
                  error.percentile99()));
    }
  }

  /** Adds landmarks in rounds, and returns the factor of G at the last rank. */
  private Matrix grow(
      Job job,
      Arena arena,
      int last,
      boolean fixed,
      @Nullable PointSet given,
      SplittableRandom random) {
    Pivoting pivoting = new Pivoting(landmarks, random);
    // A random order makes the first half of the user's landmarks a fair sample of them.
    int[] order = Shuffle.indices(given == null ? 0 : given.size(), random);
    double[] before = null;
    int halvings = 1;
    while (last >> (halvings + 1) >= FIRST_RANK && given == null) {
      halvings++;
    }
    for (; ; halvings--) {
      int rank = Math.max(1, last >> halvings);
      landmarks.reserve(job, rank, Math.min(problem.size(), ONE_CELL));
      int old = rank();
      if (given == null) {
        pivoting.growTo(job, rank, problem.points(), residuals);
      } else if (rank > old) {
        landmarks.add(given.select(Arrays.copyOfRange(order, old, rank)));
      }
      try (Arena round = job.arena()) {
        Matrix r = summarise(job, round);

        // Where the landmarks leave no residual, or one cell holds it all, only rounding is left.
        boolean complete = cells.count() == 1 || (given == null && rank() == old);
        error = before == null || cells.count() == 1 ? error : change(before, probe(job, r, halo));
        if (halvings == 0 || (!fixed && (complete || (before != null && error.within(ENOUGH))))) {
          arena.onClose(round.keep()::close);
          return r;
        }
        before = probe(job, r, halo / 4);
      }
    }
  }

  /** One pass over the cells, which refreshes the residuals and returns the factor of G. */
  private Matrix summarise(Job job, Arena arena) {
    double[] inverses = new double[cells.count()];
    Summary summary =
        Summary.of(
            job,
            arena,
            rank(),
            "summarising with " + rank() + " landmarks",
            cells.count(),
            (part, cell) -> {
              int[] rows = cells.members(cell);
              try (Patch patch = new Patch(job, landmarks, rows)) {
                part.add(patch.whitened());
                inverses[cell] = patch.largestInverse();
                for (int k = 0; k < rows.length; k++) {
                  residuals[rows[k]] = patch.unitResidual(k);
                }
              }
            });
    rounding =
        Math.max(
            rounding,
            Problem.EPSILON
                * problem.points().trace()
                * Arrays.stream(inverses).max().orElseThrow());
    problem.checkRounding(job, rounding);
    return summary.factor(problem, rank(), rank(), 1);
  }

  private double[] probe(Job job, Matrix r, int width) {
    HatDiagonal hat = new HatDiagonal(problem.size());
    Lanes.forEach(
        job,
        "estimating the error",
        probes.length,
        (lane, k) -> score(job, r, probes[k], width, hat));
    return Arrays.stream(probes)
        .flatMap(cell -> Arrays.stream(cells.members(cell)))
        .mapToDouble(i -> hat.scores()[i])
        .toArray();
  }

  private static ErrorSize change(double[] before, double[] now) {
    double[] changes =
        IntStream.range(0, now.length)
            .mapToDouble(i -> now[i] > 0 ? Math.abs(before[i] / now[i] - 1) : 0)
            .sorted()
            .toArray();
    return new ErrorSize(changes[changes.length / 2], changes[(int) (0.99 * changes.length)]);
  }

  private Patch around(Job job, int cell, int width) {
    return new Patch(
        job,
        landmarks,
        IntStream.concat(Arrays.stream(cells.halo(cell, width)), Arrays.stream(cells.members(cell)))
            .toArray());
  }

  private void score(Job job, Matrix r, int cell, int width, HatDiagonal hat) {
    try (Patch patch = around(job, cell, width)) {
      patch.score(r, cells.members(cell), hat);
    }
  }

  @Override
  public ScoreEstimate scores(Job job) {
    HatDiagonal hat = new HatDiagonal(problem.size());
    Lanes.forEach(
        job, "scoring", cells.count(), (lane, cell) -> score(job, precision, cell, halo, hat));
    return new ScoreEstimate(hat, rank(), Math.max(error.median(), rounding), null);
  }

  @Override
  public double[] explained(Job job, PointSet queries) {
    // Sort the queries by cell, so that each patch is built once.
    long[] keyed = new long[queries.size()];
    Arrays.parallelSetAll(keyed, i -> ((long) cells.locate(queries, i) << 32) | i);
    Arrays.parallelSort(keyed);
    int[] starts =
        IntStream.rangeClosed(0, keyed.length)
            .filter(k -> k == 0 || k == keyed.length || keyed[k] >> 32 != keyed[k - 1] >> 32)
            .toArray();
    int height =
        Math.min(
            1024,
            job.backend()
                .limits()
                .rowsToStream(Math.max(Math.max(rank(), ONE_CELL), queries.dimension() + 1)));
    double[] explained = new double[keyed.length];
    Lanes.forEach(
        job,
        "answering queries",
        starts.length - 1,
        (lane, group) -> {
          try (Patch patch = around(job, (int) (keyed[starts[group]] >> 32), halo)) {
            for (int first = starts[group]; first < starts[group + 1]; first += height) {
              job.checkInterrupt();
              int[] rows =
                  Arrays.stream(keyed, first, Math.min(first + height, starts[group + 1]))
                      .mapToInt(key -> (int) key)
                      .toArray();
              double[] values = patch.explained(job, precision, queries.select(rows));
              for (int k = 0; k < rows.length; k++) {
                explained[rows[k]] = values[k];
              }
            }
          }
        });
    return explained;
  }

  private int rank() {
    return landmarks.rank();
  }
}
