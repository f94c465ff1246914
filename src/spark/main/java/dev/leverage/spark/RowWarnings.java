package dev.leverage.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/** Brings the first few warnings about scored rows from the executors to the driver. */
final class RowWarnings extends AccumulatorV2<String, List<String>> {
  private static final long serialVersionUID = 1;

  /** Each partition may warn of its own rows, in much the same words. */
  private static final int MOST = 3;

  private final ArrayList<String> warnings = new ArrayList<>();

  /** Only the driver's own accumulator has one. */
  private final transient @Nullable Consumer<String> listener;

  RowWarnings(@Nullable Consumer<String> listener) {
    this.listener = listener;
  }

  @Override
  public synchronized void add(String warning) {
    if (warnings.size() < MOST && !warnings.contains(warning)) {
      warnings.add(warning);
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
    return List.copyOf(warnings);
  }

  @Override
  public synchronized boolean isZero() {
    return warnings.isEmpty();
  }

  @Override
  public synchronized void reset() {
    warnings.clear();
  }

  @Override
  public RowWarnings copy() {
    RowWarnings copy = new RowWarnings(null);
    copy.merge(this);
    return copy;
  }
}
