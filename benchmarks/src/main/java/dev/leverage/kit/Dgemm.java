package dev.leverage.kit;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.BufferPool;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import java.util.List;
import java.util.Random;

/** The device's rate for large matrix products, which is the ceiling for every stage. */
final class Dgemm {
  private static final int STRIP = 256;

  private Dgemm() {}

  /** Prints the rate at each order that time and memory allow, and returns the best in flop/s. */
  static double rate(Backend backend) {
    double best = 0;
    for (int n = 1024; n <= (Step.QUICK ? 1024 : 16_384); n *= 2) {
      double flops = 2.0 * n * n * n;
      boolean fits =
          n < backend.limits().largestSquare() && 32.0 * n * n < (double) backend.freeBytes();
      if (!fits || (best > 0 && flops / best > 1)) {
        break;
      }
      double rate = flops / seconds(backend, n);
      Step.say("DGEMM of order %5d: %9.1f GFLOP/s", n, rate / 1e9);
      best = Math.max(best, rate);
    }
    return best;
  }

  private static double seconds(Backend backend, int n) {
    try (BufferPool pool = new BufferPool(backend);
        Arena arena = new Arena(pool)) {
      Matrix a = random(arena, n, 1);
      Matrix b = random(arena, n, 2);
      Matrix c = arena.zeros(n, n);
      double best = Double.POSITIVE_INFINITY;
      for (Op op : List.of(Op.N, Op.T, Op.N, Op.T, Op.N, Op.T)) {
        backend.synchronize();
        double seconds =
            Step.seconds(
                () -> {
                  backend.gemm(Op.N, op, 1, a, b, 0, c);
                  backend.synchronize();
                });
        best = Math.min(best, seconds);
      }
      return best;
    }
  }

  /** Constant entries would draw less power than real ones, and so let a GPU run faster. */
  private static Matrix random(Arena arena, int n, long seed) {
    double[] strip = new Random(seed).doubles((long) n * STRIP, -1, 1).toArray();
    Matrix a = arena.matrix(n, n);
    for (int j = 0; j < n; j += STRIP) {
      arena.backend().upload(strip, 0, a.cols(j, STRIP));
    }
    return a;
  }
}
