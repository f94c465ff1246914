package dev.leverage.internal.solver.exact;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * The lower triangle of A = K + mu I on a device, and in its place first L, with A = L L', and then
 * W = L^-1.
 *
 * <p>The triangle is held as square tiles, each in its own buffer. That takes little more than half
 * of the full matrix, keeps every index within 32 bits and every buffer within the device's limit,
 * and bounds the time between two chances to stop.
 */
public final class Factor {
  private final Problem problem;
  private final Backend backend;
  private final Tiling tiling;
  private final int count;
  private final LoadedKernel kernel;
  private final Matrix[] points;
  private final Matrix[][] tiles;
  private final double[] pivots;

  /** Allocates the triangle, or refuses a problem that does not fit. */
  public Factor(Job job, Arena arena, Problem problem) {
    this.problem = problem;
    backend = job.backend();
    tiling = Tiling.of(problem, backend.limits());
    job.memory()
        .require(
            doubles(problem, backend.limits()),
            "the exact method does not fit for " + problem.size() + " points",
            "Use the approximate method");
    count = tiling.count();
    kernel = LoadedKernel.load(arena, problem.kernel());
    points = new Matrix[count];
    tiles = new Matrix[count][];
    pivots = new double[problem.size()];
    for (int i = 0; i < count; i++) {
      int size = tiling.size(i);
      points[i] = arena.upload(problem.points(), tiling.start(i), size);
      tiles[i] = new Matrix[i + 1];
      for (int j = 0; j <= i; j++) {
        tiles[i][j] = arena.matrix(size, tiling.size(j));
      }
    }
  }

  /** Allocates, assembles and factors. */
  public static Factor of(Job job, Arena arena, Problem problem) {
    Factor factor = new Factor(job, arena, problem);
    factor.assemble(job);
    factor.decompose(job);
    return factor;
  }

  /** The device memory that a factor and its vectors take, in doubles. */
  public static double doubles(Problem problem, Limits limits) {
    return Tiling.of(problem, limits).triangle()
        + (problem.points().dimension() + 4.0) * problem.size();
  }

  /** Fills the triangle with A. */
  public void assemble(Job job) {
    for (int i = 0; i < count; i++) {
      job.progress("assembling", Math.pow((double) i / count, 2));
      for (int j = 0; j <= i; j++) {
        backend.assemble(
            kernel,
            points[i],
            points[j],
            Problem.FLOOR,
            i == j ? Part.LOWER : Part.ALL,
            tiles[i][j]);
      }
      backend.add(tiles[i][i].diagonal(), problem.mu());
    }
  }

  /** Turns A into L, in n^3 / 3 flops. */
  public void decompose(Job job) {
    WorkDone steps = new WorkDone(job, "factoring", count);
    for (int k = 0; k < count; k++) {
      Dense.factor(backend, tiles[k][k]);
      // The one wait in each column of tiles: it finds a breakdown early, and paces the progress.
      System.arraycopy(
          problem.pivotsOf(backend, tiles[k][k]), 0, pivots, tiling.start(k), tiling.size(k));
      steps.done(1.0 / 3);
      for (int i = k + 1; i < count; i++) {
        // L_ik = A_ik L_kk^-T, and A_ij -= L_ik L_jk'
        Dense.solve(backend, Side.RIGHT, Op.T, 1, tiles[k][k], tiles[i][k]);
        steps.done(1);
        for (int j = k + 1; j < i; j++) {
          backend.gemm(Op.N, Op.T, -1, tiles[i][k], tiles[j][k], 1, tiles[i][j]);
          steps.done(2);
        }
        backend.syrk(Op.N, -1, tiles[i][k], 1, tiles[i][i]);
        steps.done(1);
      }
    }
  }

  /** Turns L into W, in n^3 / 3 flops. Step k finishes row k of the tiles. */
  public void invert(Job job) {
    WorkDone steps = new WorkDone(job, "inverting", count);
    for (int k = 0; k < count; k++) {
      for (int i = k + 1; i < count; i++) {
        // Tile (i, j) gathers -(L_ij W_jj + ... + L_ik W_kj), which L_ii^-1 turns into W_ij.
        Dense.solve(backend, Side.RIGHT, Op.N, -1, tiles[k][k], tiles[i][k]);
        steps.done(1);
        for (int j = 0; j < k; j++) {
          backend.gemm(Op.N, Op.N, 1, tiles[i][k], tiles[k][j], 1, tiles[i][j]);
          steps.done(2);
        }
      }
      for (int j = 0; j < k; j++) {
        Dense.solve(backend, Side.LEFT, Op.N, 1, tiles[k][k], tiles[k][j]);
        steps.done(1);
      }
      Dense.invert(backend, tiles[k][k]);
      if (k + 1 < count) {
        backend.synchronize(); // so that an interrupt never finds a long queue
      }
      steps.done(1.0 / 3);
    }
  }

  /** The sum of squares left of the diagonal, for each row. */
  public double[] rowSquares(Job job) {
    return squares(job, true);
  }

  /** The sum of squares below the diagonal, for each column. */
  public double[] columnSquares(Job job) {
    return squares(job, false);
  }

  private double[] squares(Job job, boolean byRow) {
    try (Arena arena = job.arena()) {
      Matrix[] sums = new Matrix[count];
      Arrays.setAll(sums, i -> arena.zeros(tiling.size(i), 1));
      for (int i = 0; i < count; i++) {
        for (int j = 0; j <= i; j++) {
          Part part = i == j ? Part.BELOW_DIAGONAL : Part.ALL;
          if (byRow) {
            backend.addRowSquares(part, tiles[i][j], sums[i]);
          } else {
            backend.addColumnSquares(part, tiles[i][j], sums[j]);
          }
        }
      }
      return download(sums);
    }
  }

  /** Replaces the row vectors b', cut as the tiles are, by b' L^-T. Calls back after each tile. */
  void solveForward(Matrix[] b, IntConsumer finished) {
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < i; j++) {
        backend.gemm(Op.N, Op.T, -1, b[j], tiles[i][j], 1, b[i]);
      }
      Dense.solve(backend, Side.RIGHT, Op.T, 1, tiles[i][i], b[i]);
      finished.accept(i);
    }
  }

  /** Returns A^-1 y. The triangle holds L. */
  public double[] solve(Job job, double[] y) {
    try (Arena arena = job.arena()) {
      Matrix[] b = new Matrix[count];
      for (int i = 0; i < count; i++) {
        b[i] = arena.matrix(1, tiling.size(i));
        backend.upload(y, tiling.start(i), b[i]);
      }
      solveForward(b, tile -> {});
      for (int j = count - 1; j >= 0; j--) {
        for (int i = j + 1; i < count; i++) {
          backend.gemm(Op.N, Op.N, -1, b[i], tiles[i][j], 1, b[j]);
        }
        Dense.solve(backend, Side.RIGHT, Op.N, 1, tiles[j][j], b[j]);
      }
      return download(b);
    }
  }

  private double[] download(Matrix[] pieces) {
    double[] whole = new double[problem.size()];
    for (int i = 0; i < count; i++) {
      backend.download(pieces[i], whole, tiling.start(i));
    }
    return whole;
  }

  /** Writes the kernel between the points z and those of one tile. */
  void cross(Matrix z, int tile, Matrix out) {
    backend.assemble(kernel, z, points[tile], 0, Part.ALL, out);
  }

  /** The relative error that rounding causes, eps |K| |A^-1|, with 1 / L_ii^2 for the last norm. */
  double roundingError() {
    PointSet set = problem.points();
    double inverse =
        IntStream.range(0, pivots.length)
            .mapToDouble(i -> set.amplitude(i) / pivots[i])
            .max()
            .orElseThrow();
    return Problem.EPSILON * set.trace() * inverse * inverse;
  }

  /** L_ii. */
  double pivot(int i) {
    return pivots[i];
  }

  Problem problem() {
    return problem;
  }

  Tiling tiling() {
    return tiling;
  }

  /** Progress through count^3 / 3 units of work, where a unit is the cube of a tile's side. */
  private static final class WorkDone {
    private final Job job;
    private final String stage;
    private final double total;
    private double done;

    WorkDone(Job job, String stage, int count) {
      this.job = job;
      this.stage = stage;
      total = Math.pow(count, 3) / 3;
    }

    void done(double units) {
      done += units;
      job.progress(stage, done / total);
    }
  }
}
