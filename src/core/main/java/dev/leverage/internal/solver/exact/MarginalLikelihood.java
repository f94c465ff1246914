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
import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.kernel.Distances;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.ProfileStrip;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The log likelihood of targets under a Gaussian process with the covariance c A and a constant
 * mean, where c and the mean take their best values. Terms that depend on n alone are left out.
 *
 * @param gradient in the logarithm of each length scale, and then in that of mu
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record MarginalLikelihood(double value, double[] gradient) {
  /** The columns of A^-1 that come to the host at a time. */
  private static final int PANEL = 256;

  /**
   * The relative step of a central difference in the squared distance, which gives the slope of any
   * profile to about 1e-7.
   */
  private static final double STEP = 0x1p-10;

  public static double flops(int n, int d) {
    return (n + 5.0 * d + 100) * n * n;
  }

  /** The most points whose matrices fit the device's buffers. */
  public static int mostPoints(Job job, int d) {
    Limits limits = job.backend().limits();
    return (int) Math.min(limits.largestSquare(), limits.bufferLength() / (d + 1));
  }

  /**
   * The targets are not all equal, and are of moderate size. A singular matrix has the value minus
   * infinity.
   */
  public static MarginalLikelihood of(Job job, Problem problem, double[] y) {
    Backend backend = job.backend();
    PointSet points = problem.points();
    int n = points.size();
    int d = points.dimension();
    job.memory()
        .require(
            (n + d + PANEL + 20.0) * n, "the likelihood of " + n + " points", "Free some memory");
    try (Arena arena = job.arena()) {
      Matrix x = arena.upload(points, 0, n);
      Matrix w = arena.zeros(n, n);
      backend.assemble(
          LoadedKernel.load(arena, problem.kernel()), x, x, Problem.FLOOR, Part.LOWER, w);
      backend.add(w.diagonal(), problem.mu());
      Dense.factor(backend, w);
      double logRoot = Arrays.stream(Dense.download(backend, w.diagonal())).map(Math::log).sum();
      if (!Double.isFinite(logRoot)) {
        return new MarginalLikelihood(Double.NEGATIVE_INFINITY, new double[d + 1]);
      }
      job.checkInterrupt();
      Dense.invert(backend, w);

      // With W = L^-1, the best mean leaves r = W (y - mean) a at right angles to W a.
      double[] sides = new double[2 * n];
      Arrays.setAll(sides, i -> points.amplitude(i % n) * (i < n ? y[i] : 1));
      Matrix both = arena.upload(sides, n, 2);
      Dense.multiply(backend, Side.LEFT, 1, w, both);
      backend.download(both, sides, 0);
      double mean =
          IntStream.range(0, n).mapToDouble(i -> sides[i] * sides[n + i]).sum()
              / Arrays.stream(sides, n, 2 * n).map(u -> u * u).sum();
      double[] r = IntStream.range(0, n).mapToDouble(i -> sides[i] - mean * sides[n + i]).toArray();
      double scale = Arrays.stream(r).map(e -> e * e).sum() / n;
      backend.gemm(Op.T, Op.N, 1 / Math.sqrt(scale), w, arena.upload(r, n, 1), 0, both.cols(0, 1));
      double[] alpha = Dense.download(backend, both.cols(0, 1));

      double[] gradient = new double[d + 1];
      Matrix scratch = arena.matrix(n, Math.min(n, PANEL));
      for (int first = 0; first < n; first += PANEL) {
        job.checkInterrupt();
        // These columns of A^-1 = W' W, down to the diagonal, skipping the zeros of W.
        int width = Math.min(PANEL, n - first);
        Matrix panel = scratch.block(0, 0, first + width, width);
        backend.gemm(
            Op.T,
            Op.N,
            1,
            w.block(first, 0, n - first, first + width),
            w.block(first, first, n - first, width),
            0,
            panel);
        double[] inverse = Dense.download(backend, panel);
        int start = first;
        Cores.range(width)
            .mapToObj(j -> ofColumn(problem, start + j, alpha, inverse, j * panel.rows()))
            .toList()
            .forEach(part -> Arrays.setAll(gradient, c -> gradient[c] + part[c]));
      }
      return new MarginalLikelihood(-n / 2.0 * Math.log(scale) - logRoot, gradient);
    }
  }

  /** Column i's part of tr((alpha alpha' - A^-1) dA) / 2, from its entries down to the diagonal. */
  private static double[] ofColumn(
      Problem problem, int i, double[] alpha, double[] inverse, int offset) {
    PointSet points = problem.points();
    int d = points.dimension();
    double[] scales = problem.kernel().inverseScales();
    double[][] columns = new double[d][];
    Arrays.setAll(columns, points::column);
    double[] s = new double[i];
    Distances.squared(columns, points.point(i), scales, s, 0, i);
    double[] nearer = new double[i];
    double[] farther = new double[i];
    for (int j = 0; j < i; j++) {
      nearer[j] = s[j] * (1 - STEP);
      farther[j] = s[j] * (1 + STEP);
    }
    ProfileStrip profile = new ProfileStrip(problem.kernel().profile(), i);
    profile.apply(nearer, i);
    profile.apply(farther, i);
    // A length scale's logarithm moves k by -2 k'(s) times its coordinate's part of s.
    double[] weights = nearer;
    double own = points.amplitude(i) / STEP;
    for (int j = 0; j < i; j++) {
      double slope = s[j] > 0 ? (nearer[j] - farther[j]) / s[j] : 0;
      weights[j] = (alpha[i] * alpha[j] - inverse[offset + j]) * own * points.amplitude(j) * slope;
    }
    double[] part = new double[d + 1];
    for (int c = 0; c < d; c++) {
      part[c] = weightedSquares(columns[c], columns[c][i], scales[c], weights);
    }
    part[d] = problem.mu() * (alpha[i] * alpha[i] - inverse[offset + i]) / 2;
    return part;
  }

  private static double weightedSquares(double[] x, double origin, double scale, double[] weights) {
    double sum = 0;
    for (int j = 0; j < weights.length; j++) {
      double step = (x[j] - origin) * scale;
      sum += weights[j] * step * step;
    }
    return sum;
  }
}
