package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.List;

/**
 * A batch of patches: sets X of neighbouring points that are treated exactly given the landmarks,
 * by B = E_XX + mu I = C C' and Z = C^-1 F_X. A patch of one point is a special case, with no
 * matrix of its own. Any targets of a regression follow the features as further columns.
 *
 * <p>Read K as the covariance of a Gaussian process f = F w + r, observed with noise of variance
 * mu. Then mu h_i is the posterior variance at point i, and the variance at any point z is the sum
 * of
 *
 * <ul>
 *   <li>that of r(z) given w, which is local: E_zz - E_zX B^-1 E_Xz, and
 *   <li>that which w leaves in g' w, where g = f_z - F_X' B^-1 E_Xz.
 * </ul>
 *
 * <p>This is exact when X is all points.
 */
final class Patches {
  /** The columns of a result. First, what the landmarks and the patch's earlier points explain. */
  static final int KNOWN = 0;

  /** The sum of squares below the diagonal in a point's column of C^-1. */
  static final int BELOW = 1;

  /** The variance of g' w. */
  static final int VARIANCE = 2;

  /** Two columns: each target's entry of g, less g' times that target's mean of w. */
  static final int TARGETS = 3;

  static final int COLUMNS = 5;

  /** What the data as a whole say of w. */
  interface Weights {
    /** Fills the columns from {@link #VARIANCE} on for the rows g, which it may overwrite. */
    void apply(Matrix g, Matrix out);
  }

  private final Backend backend;
  private final Problem problem;
  private final List<double[]> targets;
  private final Neighbourhood landmarks;
  private final int size;
  private final Matrix xs;
  private final Matrix zs;
  private final Matrix cs;
  private final Matrix squares;
  private int height;

  /** Room for {@code capacity} patches of {@code size} points. */
  Patches(
      Arena arena,
      Problem problem,
      List<double[]> targets,
      Neighbourhood landmarks,
      int capacity,
      int size) {
    backend = arena.backend();
    this.problem = problem;
    this.targets = targets;
    this.landmarks = landmarks;
    this.size = size;
    xs = arena.matrix(capacity * size, problem.kernel().dimension() + 1);
    zs = arena.matrix(capacity * size, landmarks.size() + targets.size());
    cs = arena.matrix(capacity * size, size);
    squares = arena.matrix(capacity * size, 1);
  }

  /** Takes these rows of the problem, patch after patch. Padding gets the amplitude 0. */
  Patches load(int[] rows) {
    height = rows.length;
    int[] real = new int[height];
    double[] amplitudes = new double[height];
    for (int i = 0; i < height; i++) {
      real[i] = rows[i] == Cells.PADDING ? real[Math.max(0, i - 1)] : rows[i];
      amplitudes[i] = rows[i] == Cells.PADDING ? 0 : problem.points().amplitude(rows[i]);
    }
    Matrix x = xs.rows(0, height);
    backend.upload(problem.points().select(real).withAmplitudes(amplitudes).pack(0, height), 0, x);
    Matrix f = z().cols(0, landmarks.size());
    landmarks.features(x, Problem.FLOOR, f);
    backend.fill(squares.rows(0, height), 0);
    backend.addRowSquares(Part.ALL, f, squares.rows(0, height));
    for (int t = 0; t < targets.size(); t++) {
      double[] values = PointSet.gather(targets.get(t), real);
      Arrays.setAll(values, i -> amplitudes[i] * values[i]);
      backend.upload(values, 0, z().cols(f.cols() + t, 1));
    }
    if (size > 1) {
      Matrix each = x.rowBlocks(size);
      backend.assemble(landmarks.kernel(), each, each, Problem.FLOOR, Part.LOWER, c());
      backend.syrk(Op.N, -1, f.rowBlocks(size), 1, c());
      backend.add(c().diagonal(), problem.mu());
      Dense.factor(backend, c());
      Dense.solve(backend, Side.LEFT, Op.N, 1, c(), z().rowBlocks(size));
    }
    return this;
  }

  private Matrix z() {
    return zs.rows(0, height);
  }

  private Matrix c() {
    return cs.rows(0, height).rowBlocks(size);
  }

  /** Adds Z' Z to the lower triangle of a sum. Uses the patches up. */
  void addTo(Matrix sum) {
    if (size == 1) {
      backend.whitenRows(
          xs.block(0, xs.cols() - 1, height, 1), squares.rows(0, height), problem.mu(), z());
    }
    backend.syrk(Op.T, 1, z(), 1, sum);
  }

  /** Fills a result, which starts as zeros, for the last points of each patch. Uses them up. */
  void score(Weights weights, Matrix result) {
    if (size == 1) {
      backend.copy(Part.ALL, squares.rows(0, height), result.cols(KNOWN, 1));
      weights.apply(z(), result);
      return;
    }
    int own = result.rows() / (height / size);
    int first = size - own;
    Matrix out = result.rowBlocks(own);
    backend.copy(
        Part.ALL, squares.rows(0, height).rowBlocks(size).rows(first, own), out.cols(KNOWN, 1));
    // At a point of X, g is mu times its row of B^-1 F. The last rows of that need only the corner.
    Matrix g = z().rowBlocks(size).rows(first, own);
    Dense.solve(backend, Side.LEFT, Op.T, 1, c().block(first, first, own, own), g);
    weights.apply(g, out);
    addLocalPart(backend, c(), out);
  }

  /**
   * Adds to the first two columns of a result for the last points of a factor, which is used up.
   */
  static void addLocalPart(Backend backend, Matrix c, Matrix out) {
    int own = out.rows();
    int first = c.rows() - own;
    Matrix corner = c.block(first, first, own, own);
    if (first > 0) {
      backend.addRowSquares(Part.ALL, c.block(first, 0, own, first), out.cols(KNOWN, 1));
    }
    backend.addRowSquares(Part.BELOW_DIAGONAL, corner, out.cols(KNOWN, 1));
    Dense.invert(backend, corner);
    backend.addColumnSquares(Part.BELOW_DIAGONAL, corner, out.cols(BELOW, 1));
  }

  /**
   * Takes from the rows g, which hold the features of each patch's queries q and then zeros, what
   * the patch knows of them. {@code v} is scratch, with a column for each point of a patch.
   */
  void explain(Matrix q, Matrix v, Matrix g, Matrix result) {
    int each = q.rows() / (height / size);
    int k = landmarks.size();
    Matrix z = z().rowBlocks(size);
    Matrix vs = v.rowBlocks(each);
    // v = E_zX C^-T = K_zX C^-T - f_z' Z'
    backend.assemble(
        landmarks.kernel(), q.rowBlocks(each), xs.rows(0, height).rowBlocks(size), 0, Part.ALL, vs);
    Dense.solve(backend, Side.RIGHT, Op.T, 1, c(), vs);
    backend.gemm(Op.N, Op.T, -1, g.rowBlocks(each).cols(0, k), z.cols(0, k), 1, vs);
    backend.addRowSquares(Part.ALL, v, result.cols(KNOWN, 1));
    backend.gemm(Op.N, Op.N, -1, vs, z, 1, g.rowBlocks(each));
  }

  /** Fills a result, which starts as zeros, for the queries q, and first lets a patch refine g. */
  static void answer(
      Neighbourhood landmarks,
      Weights weights,
      Matrix q,
      Matrix g,
      Matrix result,
      Runnable refine) {
    Backend backend = landmarks.backend();
    int k = landmarks.size();
    landmarks.features(q, 0, g.cols(0, k));
    if (g.cols() > k) {
      backend.fill(g.cols(k, g.cols() - k), 0);
    }
    backend.addRowSquares(Part.ALL, g.cols(0, k), result.cols(KNOWN, 1));
    refine.run();
    weights.apply(g, result);
  }
}
