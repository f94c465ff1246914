package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import org.jspecify.annotations.Nullable;

/**
 * How an approximate fit gets its landmarks.
 *
 * @param rank how many to choose, or 0 to grow until the scores settle
 * @param given the user's own, in place of chosen ones
 */
public record LandmarkChoice(int rank, @Nullable PointSet given, long seed) {}
