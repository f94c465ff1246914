package dev.leverage.cli.io;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects the chosen columns, and settles what becomes of cells that are not numbers. */
final class TableBuilder {
  static final int MAX_ROWS = 2_000_000_000;

  private final Header header;
  private final ColumnSelector.Choice choice;
  private final InputFile file;
  private final String unit;
  private final @Nullable ColumnBuffer[] columns;
  private final boolean queries;

  /** Whether the first row has a fault. Only the whole table then shows if any row is sound. */
  private boolean faultyFromStart;

  /**
   * Starts a table.
   *
   * @param unit what places a fault: "line" or "row"
   * @param expectedRows the rows to allocate at once, or 0 if unknown
   */
  TableBuilder(
      Header header, ColumnSelector selector, InputFile file, String unit, int expectedRows) {
    this.header = header;
    this.file = file;
    this.unit = unit;
    choice = selector.choose(header, file);
    queries = selector instanceof ColumnSelector.AsInTraining;
    columns = new ColumnBuffer[header.width()];
    for (int j : choice.features()) {
      columns[j] = new ColumnBuffer(choice.required(), expectedRows);
    }
    for (int j : choice.extras()) {
      columns[j] = new ColumnBuffer(true, expectedRows);
    }
  }

  private ColumnBuffer column(int j) {
    return Objects.requireNonNull(columns[j]);
  }

  boolean wants(int j) {
    return columns[j] != null;
  }

  /** Takes a finite number. */
  void number(int row, int j, double value) {
    ColumnBuffer column = column(j);
    column.set(row, value);
    faultyFromStart |= column.numbers == 1 && row > 0;
  }

  /** Takes any other cell, found at line or row {@code place}. */
  void other(int row, int j, String cell, long place) {
    ColumnBuffer column = column(j);
    column.setFault(row, cell, place);
    faultyFromStart |= row == 0 && (column.required || CellSyntax.isMissing(cell));
    if (!file.dropMissing() && !faultyFromStart && (column.required || column.numbers > 0)) {
      throw fault(j, true);
    }
  }

  private String place(int j) {
    return unit + " " + column(j).firstFaultPlace + ", " + header.describe(j);
  }

  private String cause(int j) {
    return CellSyntax.whyNoNumber(column(j).firstFault);
  }

  private IllegalArgumentException fault(int j, boolean droppable) {
    List<String> cures = new ArrayList<>();
    if (droppable) {
      cures.add("--drop-missing to skip such rows");
    }
    if (!column(j).required) {
      String name = header.label(j);
      boolean plain = name.matches("[^, ]+") && Collections.frequency(header.names(), name) == 1;
      cures.add("--exclude " + (plain ? name : String.valueOf(j + 1)) + " to leave the column out");
    }
    ColumnBuffer column = column(j);
    String cause =
        cause(j)
            + (droppable
                ? "."
                : column.faults.cardinality() > column.numbers
                    ? ", and most of the column is no better."
                    : ", and every row has such a cell.");
    return file.error(
        place(j), cause + (cures.isEmpty() ? "" : " Give " + String.join(", or ", cures) + "."));
  }

  Table finish(int rows) {
    int[] features = featuresWithNumbers();
    int[] kept = Arrays.copyOf(features, features.length + choice.extras().length);
    System.arraycopy(choice.extras(), 0, kept, features.length, choice.extras().length);
    BitSet dropped = rowsToDrop(rows, kept);
    double[][] values = new double[header.width()][];
    long copied = 0;
    for (int j : kept) {
      if (values[j] == null) {
        copied += column(j).isReady(rows, dropped) ? 0 : rows;
        values[j] = column(j).drain(rows, dropped);
        // The heap would rather grow than reuse what the copies free, and hold the table twice.
        if (copied > Math.max(1 << 22, (long) rows * features.length / 8)) {
          System.gc();
          copied = 0;
        }
      }
    }
    Table table = new Table(header, features, choice.extras(), values, dropped);
    String size =
        Messages.count(table.rows(), "row") + ", " + Messages.count(features.length, "feature");
    file.note(size + ": " + Messages.list(table.featureNames()));
    for (int j : features) {
      if (!queries && countsRows(values[j], table)) {
        file.note(
            "warning: %s merely counts the rows. If it is no feature, leave it out with --exclude."
                .formatted(header.describe(j)));
      }
    }
    return table;
  }

  private int[] featuresWithNumbers() {
    int[] features = new int[choice.features().length];
    int n = 0;
    List<String> leftOut = new ArrayList<>();
    for (int j : choice.features()) {
      ColumnBuffer column = column(j);
      if (column.numbers > 0 || column.required) {
        features[n++] = j;
      } else if (2L * column.damagedNumbers > column.texts) {
        // Prices or percentages are data, and a note would be too quiet a way to lose them.
        throw fault(j, false);
      } else {
        leftOut.add(header.label(j));
      }
    }
    if (n == 0) {
      int j = choice.features()[0];
      String cure = "If the cells are split wrongly, give --separator.";
      throw file.error(place(j), cause(j) + ", and no column has numbers. " + cure);
    }
    if (!leftOut.isEmpty()) {
      file.note("left out for having no numbers: " + Messages.list(leftOut));
    }
    return Arrays.copyOf(features, n);
  }

  private BitSet rowsToDrop(int rows, int[] kept) {
    BitSet dropped = new BitSet();
    int first = -1;
    for (int j : kept) {
      ColumnBuffer column = column(j);
      // One name that happens to be a number must not cost all the other rows.
      if (column.texts > column.numbers && !queries) {
        throw fault(j, false);
      }
      if (!column.faults.isEmpty()
          && (first < 0 || column.firstFaultPlace < column(first).firstFaultPlace)) {
        first = j;
      }
      dropped.or(column.faults);
    }
    if (first >= 0 && !file.dropMissing()) {
      throw fault(first, dropped.cardinality() < rows);
    }
    if (first >= 0) {
      String example = " The first is " + place(first) + ": " + cause(first) + ".";
      if (dropped.cardinality() == rows && !queries) {
        throw file.error("--drop-missing leaves no rows." + example);
      }
      String all = Messages.count(rows, "row");
      file.note("dropped " + dropped.cardinality() + " of " + all + "." + example);
    }
    return dropped;
  }

  private static boolean countsRows(double[] values, Table table) {
    for (int i = 1; i < values.length; i++) {
      if (values[i] - values[0] != (double) (table.rowNumber(i) - table.rowNumber(0))) {
        return false;
      }
    }
    return values.length > 2 && values[0] == Math.rint(values[0]);
  }
}
