package dev.leverage.internal.backend;

import dev.leverage.internal.kernel.KernelFunction;

/**
 * A kernel function with its parameters on a device.
 *
 * @param parameters one column: the d inverse length scales, then the profile's table
 */
public record LoadedKernel(KernelFunction function, Matrix parameters) {
  /** Uploads the parameters of {@code function}. They live as long as the arena. */
  public static LoadedKernel load(Arena arena, KernelFunction function) {
    double[] scales = function.inverseScales();
    double[] table = function.profile().table();
    double[] both = new double[scales.length + table.length];
    System.arraycopy(scales, 0, both, 0, scales.length);
    System.arraycopy(table, 0, both, scales.length, table.length);
    return new LoadedKernel(function, arena.upload(both, both.length, 1));
  }
}
