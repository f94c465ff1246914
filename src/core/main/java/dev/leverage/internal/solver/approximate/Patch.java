package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.stream.IntStream;

/**
 * A few hundred neighbouring points X, treated exactly given the landmarks: B = E_XX + mu I = C C',
 * and Z = C^-1 F_X.
 *
 * <p>Read K as the covariance of a Gaussian process f = F w + r, observed with noise of variance
 * mu. Then mu h_i is the posterior variance at point i, and the variance at any point z is the sum
 * of
 *
 * <ul>
 *   <li>that of r(z) given w, which is local: E_zz - E_zX B^-1 E_Xz, and
 *   <li>that which w leaves: g' G^-1 g, where g = f_z - F_X' B^-1 E_Xz and G = R R' is the
 *       posterior precision of w.
 * </ul>
 *
 * <p>This is exact when X is all points. The approximations are that X is a cell and its halo, and
 * that G = I + the sum of Z' Z over the cells.
 */
final class Patch implements AutoCloseable {
  private final Backend backend;
  private final Arena arena;
  private final Landmarks landmarks;
  private final PointSet points;
  private final Matrix x;
  private final Matrix c;
  private final Matrix z;
  private final double[] residuals;
  private final double[] pivots;

  Patch(Job job, Landmarks landmarks, int[] rows) {
    this.landmarks = landmarks;
    backend = job.backend();
    Problem problem = landmarks.problem();
    points = problem.points().select(rows);
    try (Arena building = job.arena()) {
      x = building.upload(points, 0, rows.length);
      c = building.matrix(rows.length, rows.length);
      z = building.matrix(rows.length, landmarks.rank());
      landmarks.residual(x, z, c);
      residuals = Dense.download(backend, c.diagonal());
      backend.add(c.diagonal(), problem.mu());
      Dense.factor(backend, c);
      pivots = problem.pivotsOf(backend, c);
      Dense.solve(backend, Side.LEFT, Op.N, 1, c, z);
      arena = building.keep();
    }
  }

  /** Z. */
  Matrix whitened() {
    return z;
  }

  /** E_ii / a_i^2. */
  double unitResidual(int i) {
    double weight = Math.pow(points.amplitude(i), 2);
    return weight > 0 ? residuals[i] / weight : 0;
  }

  /** The largest a_i^2 / C_ii^2, which measures how near B is to singular. */
  double largestInverse() {
    return IntStream.range(0, pivots.length)
        .mapToDouble(i -> Math.pow(points.amplitude(i) / pivots[i], 2))
        .max()
        .orElseThrow();
  }

  /**
   * Stores the scores of the last points of the patch, which are {@code rows}. Uses the patch up.
   */
  void score(Matrix r, int[] rows, HatDiagonal hat) {
    int count = rows.length;
    int first = c.rows() - count;
    Matrix sums = arena.zeros(count, 3);
    Matrix corner = c.block(first, first, count, count);
    if (first > 0) {
      backend.addRowSquares(Part.ALL, c.block(first, 0, count, first), sums.cols(0, 1));
    }
    backend.addRowSquares(Part.BELOW_DIAGONAL, corner, sums.cols(0, 1));
    // At a point of X, g is mu times its row of B^-1 F. The last rows of that need only the corner.
    Matrix g = z.rows(first, count);
    Dense.solve(backend, Side.LEFT, Op.T, 1, corner, g);
    double mu = landmarks.problem().mu();
    Dense.solve(backend, Side.RIGHT, Op.T, Math.sqrt(mu), r, g);
    backend.addRowSquares(Part.ALL, g, sums.cols(1, 1));
    Dense.invert(backend, corner);
    backend.addColumnSquares(Part.BELOW_DIAGONAL, corner, sums.cols(2, 1));
    double[] s = Dense.download(backend, sums);
    for (int k = 0; k < count; k++) {
      double pivot = pivots[first + k] * pivots[first + k];
      double global = s[count + k];
      double below = mu * s[2 * count + k];
      double local = (residuals[first + k] - s[k]) / pivot - below;
      // No point scores more than it would alone.
      double alone = Math.pow(points.amplitude(first + k), 2);
      hat.set(
          rows[k],
          Math.min(local + global, alone / (alone + mu)),
          Math.max(mu / pivot + below - global, mu / (alone + mu)));
    }
  }

  /** One minus the variance at each query. */
  double[] explained(Job job, Matrix r, PointSet queries) {
    int count = queries.size();
    try (Arena scratch = job.arena()) {
      Matrix q = scratch.upload(queries, 0, count);
      Matrix g = scratch.matrix(count, landmarks.rank());
      Matrix v = scratch.matrix(count, c.rows());
      Matrix sums = scratch.zeros(count, 2);
      landmarks.features(q, 0, g);
      // v = E_zX C^-T = K_zX C^-T - f_z' Z'
      backend.assemble(landmarks.kernel(), q, x, 0, Part.ALL, v);
      Dense.solve(backend, Side.RIGHT, Op.T, 1, c, v);
      backend.gemm(Op.N, Op.T, -1, g, z, 1, v);
      backend.addRowSquares(Part.ALL, g, sums.cols(0, 1));
      backend.addRowSquares(Part.ALL, v, sums.cols(0, 1));
      backend.gemm(Op.N, Op.N, -1, v, z, 1, g);
      Dense.solve(backend, Side.RIGHT, Op.T, 1, r, g);
      backend.addRowSquares(Part.ALL, g, sums.cols(1, 1));
      double[] s = Dense.download(backend, sums);
      return IntStream.range(0, count).mapToDouble(k -> Math.max(0, s[k] - s[count + k])).toArray();
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
