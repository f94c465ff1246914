package dev.leverage.cli.io;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The first rows of a text, split by one separator, and the table that most of them form. */
final class Sample {
  /** A row that is not empty. Cells that are neither numbers nor text are missing values. */
  record Row(
      long line, List<String> cells, int used, BitSet numbers, BitSet texts, boolean firstQuoted) {
    static Row of(Rows rows) {
      List<String> cells = rows.cells();
      BitSet numbers = new BitSet();
      BitSet texts = new BitSet();
      for (int j = 0; j < cells.size(); j++) {
        if (!Double.isNaN(rows.number(j, '.')) || Cells.isNumber(cells.get(j))) {
          numbers.set(j);
        } else if (!Cells.isMissing(cells.get(j))) {
          texts.set(j);
        }
      }
      return new Row(rows.line(), cells, rows.used(), numbers, texts, rows.firstQuoted());
    }

    /** Whether the row has this many cells, but for empty ones at its end. */
    boolean fits(int width) {
      return used <= width && width <= cells.size();
    }
  }

  final char separator;
  final List<Row> rows = new ArrayList<>();

  /** The first comments, split into cells: one may hold the columns' names. */
  final List<Row> comments = new ArrayList<>();

  /** The rows that fit the table and hold a number. */
  final List<Row> data = new ArrayList<>();

  /** The columns that hold mostly numbers, or all of them if none does. */
  final BitSet numeric = new BitSet();

  /** The number of cells in most rows, and the same without trailing separators. */
  final int cells;

  final int width;

  /** What stopped the splitting early: a wrong separator, or a sample that ends inside quotes. */
  final @Nullable IllegalArgumentException failure;

  Sample(TextSource source, char separator) {
    this.separator = separator;
    failure = split(source.sampleRows(separator));
    cells = commonestSize();
    int widest = 0;
    for (Row row : rows) {
      widest = row.cells().size() == cells ? Math.max(widest, row.used()) : widest;
    }
    width = widest;
    int[] lead = new int[width];
    for (Row row : rows) {
      if (row.fits(width) && !row.numbers().isEmpty()) {
        data.add(row);
        for (int j = 0; j < width; j++) {
          lead[j] += row.numbers().get(j) ? 3 : row.texts().get(j) ? -2 : 0;
        }
      }
    }
    for (int j = 0; j < width; j++) {
      numeric.set(j, lead[j] > 0);
    }
    if (numeric.isEmpty()) {
      numeric.set(0, width);
    }
  }

  private @Nullable IllegalArgumentException split(Rows cursor) {
    try {
      while (cursor.next()) {
        String comment = cursor.comment();
        if (comment == null) {
          if (cursor.used() > 0) {
            rows.add(Row.of(cursor));
          }
        } else if (comments.size() < 1000) {
          comments.add(Row.of(cursor.split(comment)));
        }
      }
      return null;
    } catch (IllegalArgumentException e) {
      if (cursor.size() == Header.MAX_COLUMNS) {
        throw e;
      }
      return e;
    }
  }

  /** A vote among the rows with numbers. Rows of text, such as the header, break ties. */
  private int commonestSize() {
    Map<Integer, Integer> votes = new HashMap<>();
    int best = 0;
    for (Row row : rows) {
      int size = row.cells().size();
      int vote = row.numbers().isEmpty() ? 1 : row.texts().isEmpty() ? 1000 : 900;
      votes.put(size, votes.getOrDefault(size, 0) + vote);
      if (votes.getOrDefault(size, 0) >= votes.getOrDefault(best, 0)) {
        best = size;
      }
    }
    return best;
  }

  /** Whether most of the data has no text at all. */
  boolean isAllNumbers() {
    int clean = 0;
    for (Row row : data) {
      clean += row.texts().isEmpty() ? 1 : 0;
    }
    return 2 * clean > data.size();
  }

  /** The index of the first row that is surely data, or the number of rows if none is. */
  int firstCleanRow() {
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      if (row.fits(width)
          && row.numbers().intersects(numeric)
          && !row.texts().intersects(numeric)) {
        return i;
      }
    }
    return rows.size();
  }

  /** Whether a row has names, and no numbers, over the numeric columns. */
  boolean isNames(Row row) {
    if (row.numbers().intersects(numeric) || !row.fits(width)) {
      return false;
    }
    int names = 0;
    for (int j = numeric.nextSetBit(0); j >= 0; j = numeric.nextSetBit(j + 1)) {
      names += row.texts().get(j) && !Cells.resemblesNumber(row.cells().get(j)) ? 1 : 0;
    }
    // A spreadsheet pads a title with empty cells.
    return names > 0 && (width == 1 || row.used() > 1);
  }

  /** Whether a row of names, not a comment, stands above the data. */
  boolean hasNames() {
    for (Row row : rows.subList(0, firstCleanRow())) {
      // Unsplit, a damaged row of a CSV file would pass for the name of a lone column.
      if (isNames(row) && (width > 1 || !row.cells().get(0).contains(","))) {
        return true;
      }
    }
    return false;
  }
}
