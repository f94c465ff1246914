package dev.leverage.cli.io;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column that is copied to the output, as it is read. */
final class KeptCells {
  private final String name;
  private final HeapBudget memory;
  private final List<@Nullable Object> cells = new ArrayList<>();

  KeptCells(String name, HeapBudget memory) {
    this.name = name;
    this.memory = memory;
  }

  void add(@Nullable Object cell) {
    memory.take(HeapBudget.BYTES_PER_TEXT + (cell instanceof String text ? text.length() : 0L));
    cells.add(cell);
  }

  Column without(BitSet dropped) {
    List<@Nullable Object> rest = new ArrayList<>(cells.size() - dropped.cardinality());
    for (int i = dropped.nextClearBit(0); i < cells.size(); i = dropped.nextClearBit(i + 1)) {
      rest.add(cells.get(i));
    }
    return Column.kept(name, rest);
  }
}
