package dev.leverage.internal.task;

import dev.leverage.internal.kernel.GivenMatrix;
import dev.leverage.internal.kernel.PointSet;
import org.jspecify.annotations.Nullable;

/**
 * A user's points, and their weights unless they are a sample.
 *
 * @param blocks the kernel matrix, where it is given as a function and the points are its indices
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record WeightedPoints(
    PointSet set, double @Nullable [] weights, GivenMatrix.@Nullable Source blocks) {
  WeightedPoints withWeights(double[] others) {
    return new WeightedPoints(set, others, blocks);
  }
}
