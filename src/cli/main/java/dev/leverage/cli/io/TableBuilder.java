package dev.leverage.cli.io;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the chosen columns, and settles what becomes of cells that are not numbers. */
final class TableBuilder {
  static final int MAX_ROWS = 2_000_000_000;

  /** One column's numbers, and its cells that are not. */
  private static final class Slot {
    final ColumnBuffer values;
    final BitSet faults = new BitSet(0);
    final boolean required;
    int numbers;
    int texts;
    int nearNumbers;
    long faultPlace;
    String faultCell = "";

    Slot(int expectedRows, boolean required) {
      values = new ColumnBuffer(expectedRows);
      this.required = required;
    }
  }

  private final Header header;
  private final Selection.Choice choice;
  private final Request request;
  private final String unit;
  private final @Nullable Slot[] slots;
  private final boolean queries;

  /**
   * Starts a table.
   *
   * @param unit what places a fault: "line" or "row"
   * @param expectedRows the rows to allocate at once, or 0 if unknown
   */
  TableBuilder(Header header, Selection selection, Request request, String unit, int expectedRows) {
    this.header = header;
    this.choice = selection.choose(header, request);
    this.request = request;
    this.unit = unit;
    queries = selection instanceof Selection.Like;
    slots = new Slot[header.width()];
    for (int j : choice.features()) {
      slots[j] = new Slot(expectedRows, choice.required());
    }
    for (int j : choice.extras()) {
      slots[j] = new Slot(expectedRows, true);
    }
  }

  private Slot slot(int j) {
    Slot slot = slots[j];
    if (slot == null) {
      throw new IllegalStateException("column " + j + " is not chosen");
    }
    return slot;
  }

  /** The table of a file with no data rows, which only queries may be. */
  static Table empty(Selection selection, Request request) {
    if (selection instanceof Selection.Like like) {
      return like.training().withoutRows();
    }
    throw request.error("there are no rows of numbers.");
  }

  boolean wants(int j) {
    return slots[j] != null;
  }

  /** Takes a finite number. */
  void number(int row, int j, double value) {
    Slot slot = slot(j);
    slot.values.set(row, value);
    if (slot.numbers++ == 0 && !slot.faults.isEmpty() && !request.dropMissing()) {
      throw fault(j, true);
    }
  }

  /** Takes any other cell, found at line or row {@code place}. */
  void other(int row, int j, String cell, long place) {
    Slot slot = slot(j);
    if (slot.faults.isEmpty()) {
      slot.faultPlace = place;
      slot.faultCell = cell;
    }
    slot.faults.set(row);
    if (!Cells.isMissing(cell)) {
      slot.texts++;
      slot.nearNumbers += Cells.resemblesNumber(cell) ? 1 : 0;
    }
    if (!request.dropMissing() && (slot.required || slot.numbers > 0)) {
      throw fault(j, true);
    }
  }

  private String place(int j) {
    return unit + " " + slot(j).faultPlace + ", " + header.describe(j);
  }

  private String cause(int j) {
    String cell = slot(j).faultCell;
    String quoted = Messages.quote(cell);
    if (cell.isEmpty()) {
      return "the cell is empty";
    } else if (Cells.isMissing(cell)) {
      return quoted + " is a missing value";
    } else if (Cells.isInfinite(cell)) {
      return quoted + " is not finite";
    } else if (Double.isInfinite(Cells.value(cell, '.'))
        || Double.isInfinite(Cells.value(cell, ','))) {
      return quoted + " is too large for a double";
    } else if (Cells.isNumber(cell)) {
      return quoted + " has another decimal mark than the one in use (see --decimal)";
    }
    return quoted + " is not a number";
  }

  private IllegalArgumentException fault(int j, boolean droppable) {
    List<String> cures = new ArrayList<>();
    if (droppable) {
      cures.add("--drop-missing to skip such rows");
    }
    if (!slot(j).required) {
      String name = header.names().get(j);
      boolean plain =
          name.equals(header.label(j))
              && !name.contains(",")
              && !name.contains(" ")
              && header.names().indexOf(name) == header.names().lastIndexOf(name);
      cures.add("--exclude " + (plain ? name : String.valueOf(j + 1)) + " to leave the column out");
    }
    String cause = cause(j) + (droppable ? "." : ", and most of the column is no better.");
    return request.error(
        place(j), cause + (cures.isEmpty() ? "" : " Give " + String.join(", or ", cures) + "."));
  }

  Table finish(int rows) {
    int[] features = featuresWithNumbers(rows);
    BitSet dropped = rowsToDrop(rows, features);
    int[] keptAbove = new int[dropped.cardinality()];
    for (int k = 0, row = -1; k < keptAbove.length; k++) {
      row = dropped.nextSetBit(row + 1);
      keptAbove[k] = row - k;
    }
    double[][] columns = new double[header.width()][];
    long copied = 0;
    for (int[] group : List.of(features, choice.extras())) {
      for (int j : group) {
        if (columns[j] == null) {
          copied += slot(j).values.isReady(rows, dropped) ? 0 : rows;
          columns[j] = slot(j).values.drain(rows, dropped);
          // The heap would rather grow than reuse what the copies free, and hold the table twice.
          if (copied > Math.max(1 << 22, (long) rows * features.length / 8)) {
            System.gc();
            copied = 0;
          }
        }
      }
    }
    Table table =
        new Table(
            header,
            new Selection.Choice(features, choice.extras(), true),
            pick(columns, features),
            pick(columns, choice.extras()),
            keptAbove);
    request.note(
        Messages.count(table.rows(), "row")
            + ", "
            + Messages.count(features.length, "feature")
            + ": "
            + Messages.list(table.featureNames()));
    for (int j : features) {
      if (!queries && countsRows(columns[j], table)) {
        request.note(
            "warning: "
                + header.describe(j)
                + " merely counts the rows. If it is no feature, leave it out with --exclude.");
      }
    }
    return table;
  }

  private int[] featuresWithNumbers(int rows) {
    int[] features = new int[choice.features().length];
    int n = 0;
    List<String> leftOut = new ArrayList<>();
    for (int j : choice.features()) {
      Slot slot = slot(j);
      if (slot.numbers > 0 || slot.required || rows == 0) {
        features[n++] = j;
      } else if (2L * slot.nearNumbers > slot.texts) {
        // Prices or percentages are data, and a note would be too quiet a way to lose them.
        throw fault(j, false);
      } else {
        leftOut.add(header.label(j));
      }
    }
    if (n == 0) {
      int j = choice.features()[0];
      throw request.error(
          place(j),
          cause(j)
              + ", and no column has numbers. If the cells are split wrongly, give --separator.");
    }
    if (!leftOut.isEmpty()) {
      request.note("left out for having no numbers: " + Messages.list(leftOut));
    }
    return Arrays.copyOf(features, n);
  }

  private BitSet rowsToDrop(int rows, int[] features) {
    BitSet dropped = new BitSet();
    int first = -1;
    for (int[] group : List.of(features, choice.extras())) {
      for (int j : group) {
        Slot slot = slot(j);
        // One name that happens to be a number must not cost all the other rows.
        if (slot.texts > slot.numbers && !queries) {
          throw fault(j, false);
        }
        if (!slot.faults.isEmpty() && (first < 0 || slot.faultPlace < slot(first).faultPlace)) {
          first = j;
        }
        dropped.or(slot.faults);
      }
    }
    if (first >= 0) {
      String example = " The first is " + place(first) + ": " + cause(first) + ".";
      if (dropped.cardinality() == rows && !queries) {
        throw request.error("--drop-missing leaves no rows." + example);
      }
      request.note(
          "dropped "
              + dropped.cardinality()
              + " of "
              + Messages.count(rows, "row")
              + "."
              + example);
    }
    return dropped;
  }

  private static double[][] pick(double[][] columns, int[] which) {
    double[][] picked = new double[which.length][];
    for (int k = 0; k < which.length; k++) {
      picked[k] = columns[which[k]];
    }
    return picked;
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
