package dev.leverage.internal.solver.exact;

import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.solver.Problem;

/** The cut of n rows into tiles of equal side, the last one shorter. */
public record Tiling(int n, int side) {
  public static Tiling of(Problem problem, Limits limits) {
    int d = problem.points().dimension();
    return new Tiling(
        problem.size(), Math.min(limits.tileFor(problem.size()), limits.rowsPerPass(d + 1)));
  }

  public int count() {
    return Limits.ceilDiv(n, side);
  }

  public int start(int tile) {
    return tile * side;
  }

  public int size(int tile) {
    return Math.min(side, n - start(tile));
  }

  /** The elements in the lower triangle's tiles, with their padding. */
  public double triangle() {
    double last = size(count() - 1);
    double diagonal = (count() - 1.0) * side * side + last * last;
    return ((double) n * n + diagonal) / 2 * (side % 512 == 0 ? 1 + 16.0 / side : 1);
  }
}
