package dev.leverage.cli.io;

import java.util.BitSet;
import java.util.List;

/**
 * A row of text, with the kind of each cell. A cell that is neither a number nor text is missing.
 *
 * @param used the number of cells up to the last that is not empty
 */
record Row(
    long line, List<String> cells, int used, BitSet numbers, BitSet texts, boolean firstQuoted) {
  String cell(int j) {
    return cells.get(j);
  }

  /** Whether the row has this many cells, but for empty ones at its end. */
  boolean fits(int width) {
    return used <= width && width <= cells.size();
  }

  /** Whether the cell is text, and no damaged number such as 1.5f. */
  boolean isWord(int j) {
    return texts.get(j) && !CellSyntax.resemblesNumber(cell(j));
  }
}
