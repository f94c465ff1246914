package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A problem that is small enough to solve exactly, and that looks like the whole one from one
 * place. Solving it both ways shows the method's error there, whatever its cause.
 */
final class LocalProblem {
  private final Problem problem;
  private final int[] rows;
  private final double[] amplitudes;
  private final double[] centre;
  private final int[] patch;
  private final int[] targets;
  private final @Nullable PointSet query;

  /**
   * The values that are compared are those of the target rows, or else that of the query.
   *
   * @param centre the sketched point whose group's landmarks the targets meet
   * @param patch the rows that the method treats together, or none
   * @param others the rows beyond the patch
   */
  LocalProblem(
      Problem problem,
      double[] centre,
      int[] patch,
      Thinning.Sample others,
      int[] targets,
      @Nullable PointSet query) {
    this.problem = problem;
    this.centre = centre;
    this.patch = patch;
    this.targets = targets;
    this.query = query;
    // The targets are the first of the patch's members or of the others. Reversed, they come last.
    int[] near =
        IntStream.concat(Arrays.stream(targets), Arrays.stream(patch))
            .filter(row -> row != Cells.PADDING)
            .distinct()
            .toArray();
    int skip = patch.length == 0 ? targets.length : 0;
    int size = near.length + others.rows().length - skip;
    rows = new int[size];
    amplitudes = new double[size];
    for (int k = 0; k < size; k++) {
      int far = k - near.length + skip;
      int row = k < near.length ? near[k] : others.rows()[far];
      rows[size - 1 - k] = row;
      amplitudes[size - 1 - k] =
          problem.points().amplitude(row) * (k < near.length ? 1 : Math.sqrt(others.counts()[far]));
    }
  }

  int[] targets() {
    return targets;
  }

  int group(NearLandmarks landmarks) {
    return landmarks.groupOf(
        new PointSet(
            Arrays.stream(centre).mapToObj(c -> new double[] {c}).toArray(double[][]::new), null),
        0);
  }

  /** Sends the exact values to the receiver. */
  void solveExactly(
      Arena arena, LoadedKernel kernel, Outbox outbox, Consumer<HatDiagonal> receiver) {
    Backend backend = arena.backend();
    Matrix x =
        arena.upload(problem.points().select(rows).withAmplitudes(amplitudes), 0, rows.length);
    Matrix c = arena.matrix(rows.length, rows.length);
    backend.assemble(kernel, x, x, Problem.FLOOR, Part.LOWER, c);
    backend.add(c.diagonal(), problem.mu());
    Dense.factor(backend, c);
    Matrix out =
        outbox.reserve(
            Math.max(1, targets.length),
            Patches.COLUMNS,
            values -> receiver.accept(read(values, false, k -> targets.length - 1 - k)));
    if (query == null) {
      Patches.addLocalPart(backend, c, out);
    } else {
      Matrix v = arena.matrix(1, rows.length);
      backend.assemble(kernel, arena.upload(query, 0, 1), x, 0, Part.ALL, v);
      Dense.solve(backend, Side.RIGHT, Op.T, 1, c, v);
      backend.addRowSquares(Part.ALL, v, out.cols(Patches.KNOWN, 1));
    }
  }

  /** The landmarks near the centre, the group's own first, and then the one nearest to each row. */
  PointSet landmarksInView(NearLandmarks landmarks, int most) {
    int[] near = landmarks.nearest(group(landmarks), 2 * landmarks.neighbours());
    IntStream own =
        IntStream.range(0, rows.length).map(k -> landmarks.leafOf(rows[rows.length - 1 - k]));
    return landmarks
        .all()
        .select(IntStream.concat(Arrays.stream(near), own).distinct().limit(most).toArray());
  }

  /** The method's side of the comparison, on a device. */
  final class Approximation {
    private final Arena arena;
    private final Backend backend;
    private final Neighbourhood inView;
    private final int[] blocks;
    private final double[] diagonal;
    private final Matrix x;
    private final Matrix f;
    private final Matrix c;
    private final int inGroup;

    /** Rows keep the covariance of their residuals within a cell, if there are cells. */
    Approximation(
        Arena arena, NearLandmarks landmarks, Neighbourhood inView, @Nullable Cells cells) {
      this.arena = arena;
      this.inView = inView;
      backend = arena.backend();
      int group = group(landmarks);
      int size = rows.length;
      // The group's own rows come first, and each cell's rows together.
      long[] keyed = new long[size];
      for (int k = 0; k < size; k++) {
        int block = cells == null ? k : cells.cellOf(rows[k]);
        int own =
            cells == null
                ? landmarks.groupOfRow(rows[k])
                : landmarks.groupOf(cells.centres(), block);
        keyed[k] = ((long) block << 32) | k | (own == group ? Long.MIN_VALUE : 0);
      }
      Arrays.sort(keyed);
      inGroup = (int) Arrays.stream(keyed).filter(key -> key < 0).count();
      blocks =
          IntStream.rangeClosed(0, size)
              .filter(k -> k == 0 || k == size || keyed[k] >> 32 != keyed[k - 1] >> 32)
              .toArray();
      int[] order = Arrays.stream(keyed).mapToInt(key -> (int) key).toArray();
      double[] sorted = PointSet.gather(amplitudes, order);
      diagonal = Arrays.stream(sorted).map(a -> a * a).toArray();
      x =
          arena.upload(
              problem
                  .points()
                  .select(Arrays.stream(order).map(k -> rows[k]).toArray())
                  .withAmplitudes(sorted),
              0,
              size);
      f = arena.matrix(size, inView.size());
      c = arena.matrix(size, size);
      inView.features(x, Problem.FLOOR, f);
    }

    /**
     * Sends the values for which the group meets the first k landmarks. Calls come with falling k.
     */
    void solve(int k, Outbox outbox, Consumer<HatDiagonal> receiver) {
      if (k < f.cols() && inGroup > 0) {
        backend.fill(f.block(0, k, inGroup, f.cols() - k), 0);
      }
      factor();
      Neighbourhood near = inView.first(k);
      int count = query != null ? 1 : patch.length == 0 ? targets.length : lastMembers();
      Matrix out =
          outbox.reserve(
              count,
              Patches.COLUMNS,
              values -> {
                for (int i = 0; i < count; i++) {
                  values[Patches.VARIANCE * count + i] -= values[Patches.TARGETS * count + i];
                }
                receiver.accept(read(values, patch.length == 0, i -> i));
              });
      if (query != null) {
        Matrix q = arena.upload(query, 0, 1);
        Matrix g = arena.matrix(1, k);
        Patches.answer(
            near,
            this::weigh,
            q,
            g,
            out,
            () -> {
              if (patch.length > 0) {
                patches(near).explain(q, arena.matrix(1, patch.length), g, out);
              }
            });
      } else {
        patches(near).score(this::weigh, out);
      }
    }

    private int lastMembers() {
      int first = patch.length - 1;
      while (patch[first] != targets[0]) {
        first--;
      }
      return patch.length - first;
    }

    private Patches patches(Neighbourhood near) {
      return patch.length == 0
          ? new Patches(arena, problem, List.of(), near, targets.length, 1).load(targets)
          : new Patches(arena, problem, List.of(), near, 1, patch.length).load(patch);
    }

    /** C C' = F F' + B. */
    private void factor() {
      backend.syrk(Op.N, 1, f, 0, c);
      backend.upload(diagonal, 0, c.diagonal());
      for (int b = 0; b + 1 < blocks.length; b++) {
        int size = blocks[b + 1] - blocks[b];
        if (size > 1) {
          Matrix some = x.rows(blocks[b], size);
          backend.assemble(
              inView.kernel(),
              some,
              some,
              Problem.FLOOR,
              Part.LOWER,
              c.block(blocks[b], blocks[b], size, size));
        }
      }
      backend.add(c.diagonal(), problem.mu());
      Dense.factor(backend, c);
    }

    /** The variance of g' w is |g|^2 - |C^-1 F g|^2. The host subtracts. */
    private void weigh(Matrix g, Matrix out) {
      Matrix v = arena.matrix(g.rows(), f.rows());
      backend.gemm(Op.N, Op.T, 1, g, f.cols(0, g.cols()), 0, v);
      Dense.solve(backend, Side.RIGHT, Op.T, 1, c, v);
      backend.addRowSquares(Part.ALL, g, out.cols(Patches.VARIANCE, 1));
      backend.addRowSquares(Part.ALL, v, out.cols(Patches.TARGETS, 1));
    }
  }

  /** The targets' scores. A query has the share of its variance that is left in their place. */
  private HatDiagonal read(double[] values, boolean single, IntUnaryOperator position) {
    PatchResult result = new PatchResult(problem, values);
    HatDiagonal hat = new HatDiagonal(Math.max(1, targets.length));
    if (query != null) {
      hat.set(0, 1 - result.explained(0), result.explained(0));
    }
    for (int k = 0; k < targets.length; k++) {
      result.store(position.applyAsInt(k), problem.points().amplitude(targets[k]), single, hat, k);
    }
    return hat;
  }
}
