package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.store.Archive;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * What the sums say of the process at the landmarks. Its covariance there is S = (K_ZZ^-1 + G)^-1,
 * where G adds up each group's sum, taken from features back to landmarks. This is the method's one
 * step of order m.
 *
 * <p>Each group keeps M = L^-1 chol(S_NN), so that the variance of g' w is |g' M|^2, and beside it
 * the mean of w for each target. All of it is on the host.
 */
final class Posterior {
  private static final int PANEL = 256;

  private final Problem problem;
  private final NearLandmarks landmarks;
  private final int k;
  private final int targets;

  /** Each group's k x (k + targets) matrix, which every step in turn overwrites. */
  private final double[][] blocks;

  /** y' (K + mu I)^-1 y for each pair of targets. */
  private final double[] products;

  private double trace;

  Posterior(Job job, Problem problem, NearLandmarks landmarks, LandmarkSums sums, int targets) {
    this.problem = problem;
    this.landmarks = landmarks;
    this.targets = targets;
    k = landmarks.neighbours();
    products = new double[targets * targets];
    blocks = new double[landmarks.groups()][];
    Arrays.setAll(blocks, group -> unfold(sums.groups()[group]));
    Backend backend = job.backend();
    transform(
        job,
        (l, block) -> {
          Dense.solve(backend, Side.LEFT, Op.T, 1, l, block);
          Dense.solve(backend, Side.RIGHT, Op.N, 1, l, block.cols(0, k));
        });
    invert(job);
    transform(
        job,
        (l, block) -> {
          Dense.factor(backend, block.cols(0, k));
          Dense.solve(backend, Side.LEFT, Op.N, 1, l, block);
        });
  }

  /** As it was stored, which is enough for queries. */
  Posterior(Problem problem, NearLandmarks landmarks, Archive archive, int targets) {
    this.problem = problem;
    this.landmarks = landmarks;
    this.targets = targets;
    k = landmarks.neighbours();
    products = new double[0];
    blocks = archive.columns("posterior", k * (k + targets), landmarks.groups());
  }

  void store(Archive archive) {
    archive.put("posterior", blocks);
  }

  /** The estimated relative error from rounding. */
  double rounding() {
    return Problem.EPSILON * trace;
  }

  /** The features and then the targets. */
  int width() {
    return k + targets;
  }

  double product(int s, int t) {
    return products[Math.max(s, t) + targets * Math.min(s, t)];
  }

  /** Room on a device for one group at a time. */
  final class Loaded implements Patches.Weights {
    private final Backend backend;
    private final Matrix block;

    Loaded(Arena arena) {
      backend = arena.backend();
      block = arena.matrix(k, k + targets);
    }

    void load(int group) {
      backend.upload(blocks[group], 0, block);
    }

    @Override
    public void apply(Matrix g, Matrix out) {
      Matrix features = g.cols(0, k);
      if (targets > 0) {
        Matrix rest = out.cols(Patches.TARGETS, targets);
        backend.copy(Part.ALL, g.cols(k, targets), rest);
        backend.gemm(Op.N, Op.N, -1, features, block.cols(k, targets), 1, rest);
      }
      Dense.multiply(backend, Side.RIGHT, 1, block.cols(0, k), features);
      backend.addRowSquares(Part.ALL, features, out.cols(Patches.VARIANCE, 1));
    }
  }

  /** The first k rows of a symmetric sum. Its last corner goes to the products. */
  private double[] unfold(double[] sum) {
    int order = k + targets;
    double[] block = new double[k * order];
    for (int j = 0; j < order && sum.length > 0; j++) {
      for (int i = j; i < order; i++) {
        double value = sum[i + j * order];
        if (j >= k) {
          products[i - k + (j - k) * targets] += value;
        } else {
          block[j + i * k] = value;
          if (i < k) {
            block[i + j * k] = value;
          }
        }
      }
    }
    return block;
  }

  /** Changes each group's block on the device, given the group's L. */
  private void transform(Job job, BiConsumer<Matrix, Matrix> step) {
    long each = (long) k * (k + targets);
    Sweep.ofGroups(job.silent(), problem.kernel(), landmarks)
        .run(
            "",
            each,
            each * blocks.length,
            lane ->
                groups -> {
                  int group = groups[0];
                  Matrix block =
                      lane.outbox().reserve(k, k + targets, values -> blocks[group] = values);
                  lane.arena().backend().upload(blocks[group], 0, block);
                  step.accept(lane.landmarks().factor(), block);
                });
  }

  /** From each group's part of G to its part of S = C (I + C' G C)^-1 C', where K_ZZ = C C'. */
  private void invert(Job job) {
    Backend backend = job.backend();
    int m = landmarks.rank();
    int[][] near = new int[blocks.length][];
    Arrays.setAll(near, landmarks::of);
    try (Arena arena = job.arena()) {
      Matrix c =
          Neighbourhood.of(arena, LoadedKernel.load(arena, problem.kernel()), landmarks.all())
              .factor();
      Matrix g = arena.matrix(m, m);
      for (int j = 0; j < m; j += PANEL) {
        int width = Math.min(PANEL, m - j);
        backend.upload(gatherPanel(near, j, width), 0, g.cols(j, width));
      }
      // The lower triangle of C' G C overwrites G, and skips the zeros of C.
      Matrix scratch = arena.matrix(m, Math.min(PANEL, m));
      for (int j = 0; j < m; j += PANEL) {
        job.progress("solving for " + m + " landmarks", 0.5 * j / m);
        int rest = m - j;
        int width = Math.min(PANEL, rest);
        Matrix panel = scratch.block(0, 0, rest, width);
        backend.gemm(
            Op.N, Op.N, 1, g.block(j, j, rest, rest), c.block(j, j, rest, width), 0, panel);
        backend.gemm(
            Op.T, Op.N, 1, c.block(j, j, rest, rest), panel, 0, g.block(j, j, rest, width));
      }
      backend.add(g.diagonal(), 1);
      Dense.factor(backend, g);
      problem.pivotsOf(backend, g);
      job.checkInterrupt();
      Dense.solve(backend, Side.RIGHT, Op.T, 1, g, c);
      job.checkInterrupt();
      if (targets > 0) {
        solveTargets(arena, near, c);
      }
      backend.syrk(Op.N, 1, c, 0, g);
      for (int j = 0; j < m; j += PANEL) {
        scatterPanel(near, j, Dense.download(backend, g.cols(j, Math.min(PANEL, m - j))));
      }
      job.progress("solving for " + m + " landmarks", 1);
    }
    for (double[] block : blocks) {
      prepareFactor(block);
    }
  }

  /** Some columns of G. */
  private double[] gatherPanel(int[][] near, int first, int width) {
    int m = landmarks.rank();
    double[] panel = new double[m * width];
    for (int group = 0; group < near.length; group++) {
      int[] at = near[group];
      for (int j = 0; j < k; j++) {
        if (at[j] >= first && at[j] < first + width) {
          trace += blocks[group][j + j * k];
          for (int i = 0; i < k; i++) {
            panel[at[i] + (at[j] - first) * m] += blocks[group][i + j * k];
          }
        }
      }
    }
    return panel;
  }

  /** Hands some columns of the lower triangle of S to the lower triangles of the groups. */
  private void scatterPanel(int[][] near, int first, double[] panel) {
    int m = landmarks.rank();
    for (int group = 0; group < near.length; group++) {
      int[] at = near[group];
      for (int j = 0; j < k; j++) {
        if (at[j] >= first && at[j] < first + panel.length / m) {
          for (int i = 0; i < k; i++) {
            if (at[i] >= at[j]) {
              blocks[group][Math.max(i, j) + Math.min(i, j) * k] =
                  panel[at[i] + (at[j] - first) * m];
            }
          }
        }
      }
    }
  }

  /**
   * Clears the upper triangle, and shifts the diagonal by its rounding error, to keep it definite.
   */
  private void prepareFactor(double[] block) {
    double sum = IntStream.range(0, k).mapToDouble(j -> block[j + j * k]).sum();
    for (int j = 0; j < k; j++) {
      Arrays.fill(block, j * k, j * k + j, 0);
      block[j + j * k] += 4 * Problem.EPSILON * sum;
    }
  }

  /**
   * Replaces the groups' parts of each target's sum t by theirs of the mean S t, where S = Y Y'.
   */
  private void solveTargets(Arena arena, int[][] near, Matrix y) {
    Backend backend = arena.backend();
    int m = landmarks.rank();
    double[] sums = new double[m * targets];
    for (int group = 0; group < near.length; group++) {
      for (int i = 0; i < k * targets; i++) {
        sums[near[group][i % k] + i / k * m] += blocks[group][k * k + i];
      }
    }
    Matrix t = arena.upload(sums, m, targets);
    Matrix half = arena.matrix(m, targets);
    Matrix corner = arena.upload(products, targets, targets);
    backend.gemm(Op.T, Op.N, 1, y, t, 0, half);
    backend.syrk(Op.T, -1, half, 1, corner);
    backend.gemm(Op.N, Op.N, 1, y, half, 0, t);
    backend.download(corner, products, 0);
    backend.download(t, sums, 0);
    for (int group = 0; group < near.length; group++) {
      for (int i = 0; i < k * targets; i++) {
        blocks[group][k * k + i] = sums[near[group][i % k] + i / k * m];
      }
    }
  }
}
