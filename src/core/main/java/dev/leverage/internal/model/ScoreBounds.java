package dev.leverage.internal.model;

import java.util.stream.IntStream;

/** A lower and an upper bound on each score. */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record ScoreBounds(double[] lower, double[] upper) {
  /** The largest (upper - lower) / lower. */
  public double width() {
    return IntStream.range(0, lower.length)
        .mapToDouble(i -> upper[i] > 0 ? (upper[i] - lower[i]) / lower[i] : 0)
        .max()
        .orElseThrow();
  }
}
