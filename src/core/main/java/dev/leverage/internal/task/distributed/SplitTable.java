package dev.leverage.internal.task.distributed;

import dev.leverage.internal.runtime.Dispatcher;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A table in parts, which may be read several times and must hold the same rows each time. */
public interface SplitTable {
  /**
   * Folds a table into a summary of bounded size. Passes and summaries travel between processes.
   */
  interface Pass<T extends Serializable> extends Serializable {
    /** The summary of one block, which is not empty. */
    T summarize(Dispatcher dispatcher, RowBlock block);

    /** The summary of two disjoint sets of rows, in any order. It changes neither. */
    T merge(T first, T second);
  }

  /** The merged summaries of all blocks, with each row in just one, or null if there is no row. */
  <T extends Serializable> @Nullable T fold(Pass<T> pass);

  /** How many rows the last fold left out for a null or a number that is not finite. */
  default long invalidRows() {
    return 0;
  }
}
