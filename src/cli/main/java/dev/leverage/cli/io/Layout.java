package dev.leverage.cli.io;

import dev.leverage.cli.io.Sample.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A text table's columns, and where its data starts.
 *
 * @param linesAbove the last line that is known not to be data
 */
record Layout(Header header, long linesAbove) {
  /** Tells title, header and data apart, or refuses where the sample could be read two ways. */
  static Layout of(Sample sample, Request request) {
    if (sample.data.isEmpty() && sample.failure != null) {
      throw sample.failure;
    }
    if (sample.rows.isEmpty()) {
      return new Layout(Header.unnamed(0), 0);
    }
    Row top = sample.rows.get(0);
    Boolean stated = request.header();
    if (stated != null) {
      return stated ? under(top, sample, request) : new Layout(Header.unnamed(sample.width), 0);
    }
    int clean = sample.firstCleanRow();
    int names = namesRow(sample, clean);
    if (names >= 0) {
      noteTitle(sample, names, request);
      return under(sample.rows.get(names), sample, request);
    }
    int first = 0;
    while (first < clean && isTitle(sample.rows.get(first), sample)) {
      first++;
    }
    if (first == sample.rows.size()) {
      return under(top, sample, request);
    }
    Row row = sample.rows.get(first);
    if (first > 0 && omitsRowNames(sample.rows.get(first - 1), sample, request)) {
      noteTitle(sample, first - 1, request);
      return under(sample.rows.get(first - 1), sample, request);
    }
    noteTitle(sample, first, request);
    long above = first == 0 ? 0 : sample.rows.get(first - 1).line();
    for (int i = sample.comments.size() - 1; i >= 0; i--) {
      Row comment = sample.comments.get(i);
      if (comment.line() < row.line() && comment.used() > 0) {
        if (sample.isNames(comment)) {
          List<String> words = under(comment, sample, request).header().names();
          return new Layout(
              new Header(words, Header.Source.COMMENT), Math.max(above, comment.line()));
        }
        break;
      }
    }
    if (row.fits(sample.width) && row.texts().intersects(sample.numeric)) {
      int j = row.texts().nextSetBit(0);
      while (!sample.numeric.get(j)) {
        j = row.texts().nextSetBit(j + 1);
      }
      throw request.error(
          "line " + row.line() + ", column " + (j + 1),
          Messages.quote(row.cells().get(j))
              + " is not a number, but the line does not look like a header. "
              + choices(row, request)
              + " If it is a title, give "
              + request.option("skip-lines", row.line())
              + ".");
    }
    if (first == clean && isNumberedHeader(row, sample, request)) {
      request.note(
          "line " + row.line() + " is taken as a header of column numbers, as pandas writes.");
      return under(row, sample, request);
    }
    return new Layout(Header.unnamed(sample.width), above);
  }

  /** The last row of names above the data, since a title may split like a header, or -1. */
  private static int namesRow(Sample sample, int clean) {
    int found = -1;
    for (int i = 0; i < clean; i++) {
      Row row = sample.rows.get(i);
      boolean replaces = clean < sample.rows.size() && !isUnits(row) && !hasFraction(row);
      if (sample.isNames(row) && (found < 0 || replaces)) {
        found = i;
      }
    }
    return found;
  }

  /** Units, or a marker of missing values, are bracketed or repeat where names do not. */
  private static boolean isUnits(Row row) {
    Set<String> seen = new HashSet<>();
    for (String cell : row.cells()) {
      if (cell.startsWith("(") || cell.startsWith("[") || (!cell.isEmpty() && !seen.add(cell))) {
        return true;
      }
    }
    return false;
  }

  /** Under a header, "about 0.35" is a damaged cell and no second header. */
  private static boolean hasFraction(Row row) {
    for (String cell : row.cells()) {
      if (cell.matches("(?U)(.*\\s)?[-+]?\\d+\\W\\d+")) {
        return true;
      }
    }
    return false;
  }

  private static boolean isTitle(Row row, Sample sample) {
    int texts = row.texts().cardinality();
    if (row.fits(sample.width)) {
      return sample.width > 1
          && row.used() == 1
          && texts == 1
          && !Cells.resemblesNumber(row.cells().get(0))
          && (sample.numeric.get(0) || sample.width > 2);
    }
    return texts > 0 && texts >= row.numbers().cardinality();
  }

  /** R's write.table gives the column of row names no name, so its header is one cell short. */
  private static boolean omitsRowNames(Row row, Sample sample, Request request) {
    if (row.cells().size() != sample.width - 1 || !row.numbers().isEmpty()) {
      return false;
    }
    Set<String> labels = new HashSet<>();
    boolean integers = true;
    for (Row data : sample.data) {
      integers &= Cells.isInteger(data.cells().get(0));
      if (!labels.add(data.cells().get(0))) {
        return false;
      }
    }
    if (!sample.numeric.get(0)
        || (integers && row.firstQuoted() && sample.data.get(0).firstQuoted())) {
      return true;
    }
    if (integers) {
      throw request.error(
          row.line(),
          "this line has one cell fewer than the rows below. If it is a header and they start with"
              + " row names, give "
              + headerOptions(row, "yes", request)
              + ". If it is a title, give "
              + request.option("skip-lines", row.line())
              + ".");
    }
    return false;
  }

  /** Whether the first row is pandas' 0,1,2. Refuses one that may as well be that, or years. */
  private static boolean isNumberedHeader(Row row, Sample sample, Request request) {
    int from = row.numbers().nextSetBit(0);
    int n = sample.width - from;
    long start = 0;
    long step = 1;
    for (int k = 0; k < n; k++) {
      String cell = row.cells().get(from + k);
      if (!Cells.isInteger(cell) || cell.length() > 9) {
        return false;
      }
      long value = Long.parseLong(cell);
      start = k == 0 ? value : start;
      step = k == 1 ? value - start : step;
      if (step <= 0 || value != start + k * step) {
        return false;
      }
    }
    boolean fractionsBelow = sample.data.size() > 1;
    for (Row data : sample.data) {
      if (data.line() > row.line()) {
        boolean integers = true;
        for (String cell : data.cells().subList(from, sample.width)) {
          integers &= Cells.isInteger(cell);
        }
        fractionsBelow &= !integers;
      }
    }
    boolean pandas = start == 0 && step == 1;
    boolean indexed = from == 1 && row.cells().get(0).isEmpty();
    if (pandas && (indexed || (n >= 4 && fractionsBelow))) {
      return true;
    }
    boolean years = step == 1 && start >= 1900 && start <= 2100 && n >= 2;
    boolean suspect = pandas ? n >= 2 || fractionsBelow : n >= 3 && fractionsBelow;
    if (!years && !(suspect && sample.data.size() > 1)) {
      return false;
    }
    String cells = Messages.quote(String.join(" ", row.cells()));
    // A few small numbers often open a table that is typed by hand, or a grid.
    if (!years && n < 4 && !(pandas && fractionsBelow && (n > 1 || !rises(sample, from)))) {
      request.note(
          "warning: line "
              + row.line()
              + ", "
              + cells
              + ", is taken as data, but may be the columns' names. "
              + choices(row, request));
      return false;
    }
    throw request.error(
        row.line(),
        cells + " may be the columns' names or the first row. " + choices(row, request));
  }

  private static boolean rises(Sample sample, int column) {
    double last = Double.NEGATIVE_INFINITY;
    for (Row row : sample.data) {
      double value = Cells.value(row.cells().get(column), '.');
      if (!(value > last)) {
        return false;
      }
      last = value;
    }
    return true;
  }

  private static String choices(Row row, Request request) {
    return "If it is the header, give "
        + headerOptions(row, "yes", request)
        + ". If it is data, give "
        + headerOptions(row, "no", request)
        + ".";
  }

  private static String headerOptions(Row row, String answer, Request request) {
    return (row.line() > 1 ? request.option("skip-lines", row.line() - 1) + " " : "")
        + request.option("header", answer);
  }

  private static Layout under(Row header, Sample sample, Request request) {
    List<String> names = new ArrayList<>(header.cells());
    if (names.size() == sample.width - 1) {
      names.add(0, "");
    } else if (!header.fits(sample.width)) {
      throw request.error(
          header.line(),
          "the header has "
              + Messages.count(header.used(), "name")
              + ", but the rows have "
              + Messages.count(sample.width, "cell")
              + ". Check --separator, and pass over a title with "
              + request.option("skip-lines", header.line())
              + ".");
    }
    return new Layout(new Header(names.subList(0, sample.width), Header.Source.ROW), header.line());
  }

  private static void noteTitle(Sample sample, int rows, Request request) {
    if (rows > 0) {
      Row last = sample.rows.get(rows - 1);
      request.note(
          "skipped "
              + Messages.count(rows, "line")
              + " above the table, down to line "
              + last.line()
              + ", "
              + Messages.quote(String.join(" ", last.cells()).strip())
              + ".");
    }
  }
}
