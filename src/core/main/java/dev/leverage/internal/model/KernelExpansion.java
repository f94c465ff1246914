package dev.leverage.internal.model;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Devices;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.store.Archive;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The function f(z) = constant + the sum over i of coefficients[i] a_i k(x_i, z). */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record KernelExpansion(
    KernelFunction function, PointSet centres, double[] coefficients, double constant)
    implements Predictor {
  /** The flops that repay a further device its copy of the centres and its launches. */
  private static final double WORTH_A_DEVICE = 1e7;

  @Override
  public double flopsPerQuery() {
    return (3.0 * function.dimension() + 40) * centres.size();
  }

  @Override
  public void store(Archive archive) {
    archive.settings().put("method", "expansion").put("constant", constant);
    centres.store(archive, "points");
    archive.put("coefficients", coefficients);
  }

  public static KernelExpansion read(Archive archive, KernelFunction function) {
    PointSet centres = PointSet.read(archive, "points", function.dimension());
    return new KernelExpansion(
        function,
        centres,
        archive.vector("coefficients", centres.size()),
        archive.settings().number("constant"));
  }

  /** Evaluates f, in tiles of points and of centres. */
  @Override
  public double[] at(Job job, PointSet queries) {
    double[] values = new double[queries.size()];
    if (values.length > 0) {
      Devices.split(
          job,
          values.length,
          (int) (WORTH_A_DEVICE / flopsPerQuery()),
          (device, from, to) -> evaluate(device, queries, from, to, values));
    }
    return values;
  }

  private void evaluate(Job job, PointSet queries, int from, int to, double[] values) {
    Backend backend = job.backend();
    int d = function.dimension();
    int width = Math.min(centres.size(), Math.min(2048, backend.limits().rowsPerPass(d + 1)));
    int height = Math.min(to - from, backend.limits().rowsToStream(Math.max(width, d + 1)));
    job.memory()
        .require(
            (double) height * (width + d + 2) + (d + 2.0) * centres.size(),
            "predicting",
            "Free some memory");
    try (Arena arena = job.arena()) {
      LoadedKernel kernel = LoadedKernel.load(arena, function);
      List<Matrix> points = new ArrayList<>();
      List<Matrix> weights = new ArrayList<>();
      for (int first = 0; first < centres.size(); first += width) {
        int count = Math.min(width, centres.size() - first);
        points.add(arena.upload(centres, first, count));
        weights.add(arena.upload(Arrays.copyOfRange(coefficients, first, first + count), count, 1));
      }
      Matrix zs = arena.matrix(height, d + 1);
      Matrix ks = arena.matrix(height, width);
      Matrix fs = arena.matrix(height, 1);
      for (int first = from; first < to; first += height) {
        job.progress("predicting", (double) (first - from) / (to - from));
        int count = Math.min(height, to - first);
        Matrix f = fs.rows(0, count);
        backend.upload(queries.pack(first, count), 0, zs.rows(0, count));
        backend.fill(f, constant);
        for (int t = 0; t < points.size(); t++) {
          Matrix k = ks.block(0, 0, count, points.get(t).rows());
          backend.assemble(kernel, zs.rows(0, count), points.get(t), 0, Part.ALL, k);
          backend.gemm(Op.N, Op.N, 1, k, weights.get(t), 1, f);
        }
        backend.download(f, values, first);
      }
    }
  }
}
