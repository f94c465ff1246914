package dev.leverage.internal.task.distributed;

import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.runtime.Dispatcher;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Blocks in memory, each of which is summarised on one core as if it lay in another process. */
record ListTable(Dispatcher dispatcher, List<RowBlock> blocks) implements SplitTable {
  /** All the rows, with their indices as ids. */
  static RowBlock block(double[][] rows, IntToDoubleFunction weight, IntToDoubleFunction target) {
    double[][] columns = new double[rows[0].length][];
    Arrays.setAll(columns, c -> Arrays.stream(rows).mapToDouble(row -> row[c]).toArray());
    return new RowBlock(
        columns,
        IntStream.range(0, rows.length).mapToDouble(weight).toArray(),
        IntStream.range(0, rows.length).mapToDouble(target).toArray(),
        LongStream.range(0, rows.length).toArray());
  }

  /** Cut before each of these rising indices. */
  static ListTable cut(Dispatcher dispatcher, RowBlock all, int... cuts) {
    List<RowBlock> blocks = new ArrayList<>();
    for (int k = 0; k <= cuts.length; k++) {
      blocks.add(
          all.select(
              IntStream.range(k == 0 ? 0 : cuts[k - 1], k < cuts.length ? cuts[k] : all.size())
                  .toArray()));
    }
    return new ListTable(dispatcher, blocks);
  }

  @Override
  public <T extends Serializable> T fold(Pass<T> pass) {
    return Cores.onOne(
        () ->
            blocks.stream()
                .map(block -> pass.summarize(dispatcher, block))
                .reduce(pass::merge)
                .orElse(null));
  }
}
