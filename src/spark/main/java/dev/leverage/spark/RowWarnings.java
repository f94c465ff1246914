package dev.leverage.spark;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/** Brings the first few warnings about scored rows from the executors to the driver. */
final class RowWarnings extends AccumulatorV2<String, List<String>> {
  private static final long serialVersionUID = 1;

  /** Each partition may warn of its own rows, in much the same words. */
  private static final int MOST = 3;

  /**
   * Null where there are none, and replaced but never changed. An executor's heartbeat reads an
   * accumulator at any time, even before its fields have been deserialised (SPARK-20977).
   */
  private String @Nullable [] warnings;

  /** Only the driver's own accumulator has one. */
  private final transient @Nullable Consumer<String> listener;

  RowWarnings(@Nullable Consumer<String> listener) {
    this.listener = listener;
  }

  @Override
  public synchronized void add(String warning) {
    List<String> known = value();
    if (known.size() < MOST && !known.contains(warning)) {
      warnings = Stream.concat(known.stream(), Stream.of(warning)).toArray(String[]::new);
      if (listener != null) {
        listener.accept("in one block of rows, " + warning);
      }
    }
  }

  @Override
  public void merge(AccumulatorV2<String, List<String>> other) {
    other.value().forEach(this::add);
  }

  @Override
  public synchronized List<String> value() {
    return warnings == null ? List.of() : List.of(warnings);
  }

  @Override
  public synchronized boolean isZero() {
    return warnings == null;
  }

  @Override
  public synchronized void reset() {
    warnings = null;
  }

  @Override
  public RowWarnings copy() {
    RowWarnings copy = new RowWarnings(null);
    copy.merge(this);
    return copy;
  }
}
