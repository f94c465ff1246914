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
import dev.leverage.internal.solver.Problem;

/**
 * Some landmarks N on the device, with the factor L of their kernel matrix, shifted as in {@link
 * Landmarks}. They give each point x the features f = L^-1 k_N(x).
 */
record Neighbourhood(Backend backend, LoadedKernel kernel, Matrix points, Matrix factor) {
  /** Room for k landmarks. */
  static Neighbourhood allocate(Arena arena, LoadedKernel kernel, int k) {
    return new Neighbourhood(
        arena.backend(), kernel, arena.matrix(k, kernel.dimension() + 1), arena.zeros(k, k));
  }

  static Neighbourhood of(Arena arena, LoadedKernel kernel, PointSet landmarks) {
    Neighbourhood loaded = allocate(arena, kernel, landmarks.size());
    loaded.load(landmarks);
    return loaded;
  }

  /** Takes these landmarks. A factor that breaks down leaves NaN in all that follows from it. */
  void load(PointSet landmarks) {
    backend.upload(landmarks.withAmplitudes(null).pack(0, size()), 0, points);
    backend.assemble(kernel, points, points, Problem.FLOOR, Part.LOWER, factor);
    backend.add(factor.diagonal(), Landmarks.SHIFT);
    Dense.factor(backend, factor);
  }

  int size() {
    return points.rows();
  }

  Neighbourhood first(int k) {
    return new Neighbourhood(backend, kernel, points.rows(0, k), factor.block(0, 0, k, k));
  }

  /** Writes the features of the points x as the rows of f. */
  void features(Matrix x, double floor, Matrix f) {
    backend.assemble(kernel, x, points, floor, Part.ALL, f);
    Dense.solve(backend, Side.RIGHT, Op.T, 1, factor, f);
  }
}
