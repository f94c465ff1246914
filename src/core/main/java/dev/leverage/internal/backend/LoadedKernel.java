package dev.leverage.internal.backend;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.Profile;

/**
 * A kernel function with its parameters on a device.
 *
 * @param inverseScales one column, or a batch of them where each member has its own length scales
 * @param table the profile's table, as one column
 */
public record LoadedKernel(Profile profile, Matrix inverseScales, Matrix table) {
  /** Uploads the parameters of {@code function}. They live as long as the arena. */
  public static LoadedKernel load(Arena arena, KernelFunction function) {
    return load(
        arena, function.profile(), arena.upload(function.inverseScales(), function.dimension(), 1));
  }

  /** Uploads a profile, for scales that are on the device. */
  public static LoadedKernel load(Arena arena, Profile profile, Matrix inverseScales) {
    // The Gaussian has no table, and a matrix is never empty.
    double[] table = profile.table().length == 0 ? new double[1] : profile.table();
    return new LoadedKernel(profile, inverseScales, arena.upload(table, table.length, 1));
  }

  public int dimension() {
    return inverseScales.rows();
  }
}
