package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import org.jspecify.annotations.Nullable;

/**
 * What the user asks of an approximate fit.
 *
 * @param rank how many landmarks there are, or 0 for as many as it takes
 * @param given the user's own, in place of chosen ones
 * @param accuracy the aim for the median relative error
 */
public record LandmarkChoice(int rank, @Nullable PointSet given, double accuracy) {}
