package dev.leverage.internal.solver.exact;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Precision;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.stream.IntStream;

/** A = K + mu I as a float64 triangle on a device, with the points that it was assembled from. */
public final class Factor {
  private final Problem problem;
  private final Backend backend;
  private final Tiling tiling;
  private final int count;
  private final Assembler assembler;
  private final TiledTriangle triangle;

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
    assembler = Assembler.of(arena, problem, tiling);
    triangle = new TiledTriangle(arena, tiling, Precision.FLOAT64);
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
        assembler
            .tile(i)
            .against(j, Problem.FLOOR, i == j ? Part.LOWER : Part.ALL, triangle.tile(i, j));
      }
      backend.add(triangle.tile(i, i).diagonal(), problem.mu());
    }
  }

  /** Turns A into L, or refuses a lambda that is too small for that. */
  public void decompose(Job job) {
    if (!triangle.decompose(job)) {
      throw problem.singular();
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
      triangle.solveForward(b, tile -> {});
      triangle.solveBackward(b);
      return triangle.download(b);
    }
  }

  Assembler assembler() {
    return assembler;
  }

  /** The relative error that rounding causes, eps |K| |A^-1|, with 1 / L_ii^2 for the last norm. */
  double roundingError() {
    double inverse =
        IntStream.range(0, problem.size())
            .mapToDouble(i -> exposure(problem, i) / triangle.pivot(i) / triangle.pivot(i))
            .max()
            .orElseThrow();
    return Problem.EPSILON * problem.points().trace() * inverse;
  }

  /**
   * The size of the entries whose rounding reaches row i. Cholesky rounds each entry in proportion
   * to the roots of its two diagonal entries, so a small row of a given matrix keeps its digits.
   */
  static double exposure(Problem problem, int i) {
    double a = problem.points().amplitude(i);
    return a * a * Math.sqrt(problem.entries().diagonal(problem.points(), i));
  }

  public TiledTriangle triangle() {
    return triangle;
  }

  Problem problem() {
    return problem;
  }

  Tiling tiling() {
    return tiling;
  }
}
