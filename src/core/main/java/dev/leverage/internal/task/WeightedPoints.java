package dev.leverage.internal.task;

import dev.leverage.internal.kernel.PointSet;
import org.jspecify.annotations.Nullable;

/** A user's points, and their weights unless they are a sample. */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record WeightedPoints(PointSet set, double @Nullable [] weights) {}
