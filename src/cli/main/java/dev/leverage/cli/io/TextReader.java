package dev.leverage.cli.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Streams the rows of a text file into a table. */
final class TextReader {
  private static final Set<String> TOTALS =
      Set.of("total", "totals", "total:", "grand total", "sum");

  private final Request request;
  private final Sample sample;
  private final int width;
  private final TableBuilder table;
  private final DecimalMark mark;
  private int rows;
  private long lastLine;
  private boolean endsInTotal;
  private long commentsInData;
  private long emptyRows;

  /** The first line of the text that has come since the last row, or 0. */
  private long footer;

  private int footerCells;

  private TextReader(
      Sample sample, Layout layout, Selection selection, Request request, int expectedRows) {
    this.request = request;
    this.sample = sample;
    width = layout.header().width();
    table = new TableBuilder(layout.header(), selection, request, "line", expectedRows);
    mark = new DecimalMark(sample, layout, table, request);
  }

  /** Reads a stream, which is that of {@code file} if it comes from a large one. */
  static Table read(
      InputStream in, @Nullable FileChannel file, Selection selection, Request request)
      throws IOException {
    TextSource source = new TextSource(in, request);
    Sample sample = Separators.choose(source, request);
    Layout layout = Layout.of(sample, request);
    Rows cursor = source.allRows(sample.separator);
    if (layout.header().width() == 0) {
      while (cursor.next()) {
        if (cursor.used() > 0) {
          throw request.error(
              cursor.line(),
              "the table starts too far down. Give "
                  + request.option("skip-lines", cursor.line() - 1)
                  + ".");
        }
      }
      return TableBuilder.empty(selection, request);
    }
    Integer limit = request.maxRows();
    int expectedRows = file == null || limit != null ? 0 : RowCount.of(file, layout);
    TextReader reader = new TextReader(sample, layout, selection, request, expectedRows);
    while ((limit == null || reader.rows < limit) && cursor.next()) {
      if (cursor.line() > layout.linesAbove()) {
        reader.take(cursor);
      }
    }
    return reader.rows == 0 && reader.footer == 0
        ? TableBuilder.empty(selection, request)
        : reader.finish();
  }

  private void take(Rows row) {
    String comment = row.comment();
    if (comment != null) {
      takeComment(row, comment);
      return;
    }
    int used = row.used();
    // A lone pair of quotes is how a one-column file writes an empty cell.
    if (used == 0 && !(width == 1 && row.firstQuoted())) {
      emptyRows += row.size() > 1 && row.size() >= width && rows > 0 ? 1 : 0;
      return;
    }
    boolean fits = used <= width && width <= row.size();
    if ((!fits || (used == 1 && width > 1)) && isProse(row, fits)) {
      if (row.cell(0).startsWith("#")) {
        commentsInData++;
      } else if (footer == 0) {
        footer = row.line();
        footerCells = used;
      }
    } else if (!fits) {
      throw ragged(row.line(), row.size() < width ? row.size() : used);
    } else {
      takeCells(row);
    }
  }

  /** A line may start with # and still be data: #N/A, or a label such as #ff0000. */
  private void takeComment(Rows row, String comment) {
    boolean labelled = !sample.numeric.get(0) || !table.wants(0);
    if (!comment.isEmpty() && comment.charAt(0) > ' ') {
      Rows cells = row.split("#" + comment);
      if (cells.used() <= width && width <= cells.size() && cells.size() > 0) {
        if (Cells.isMissing(cells.cell(0))
            || (labelled && !Sample.Row.of(cells).numbers().isEmpty())) {
          takeCells(cells);
          return;
        }
      }
    }
    commentsInData += rows > 0 ? 1 : 0;
  }

  /** Whether a row that is out of shape is words, rather than a damaged row of numbers. */
  private boolean isProse(Rows cursor, boolean fits) {
    Sample.Row row = Sample.Row.of(cursor);
    if (!row.texts().get(0) || Cells.resemblesNumber(row.cells().get(0))) {
      return false;
    }
    if (row.cells().get(0).startsWith("#")) {
      return true;
    }
    // Below a column of labels, one word may be a row that has lost its numbers.
    boolean sentence = row.used() > 1 || row.cells().get(0).indexOf(' ') > 0;
    return row.numbers().isEmpty() && (sample.numeric.get(0) || (sentence && !fits));
  }

  private void takeCells(Rows row) {
    if (footer != 0) {
      throw ragged(footer, footerCells);
    }
    if (rows == TableBuilder.MAX_ROWS) {
      throw request.error(row.line(), "more than the limit of " + rows + " rows.");
    }
    endsInTotal =
        width > 1
            && Double.isNaN(row.number(0, '.'))
            && TOTALS.contains(row.cell(0).toLowerCase(Locale.ROOT));
    for (int j = 0; j < width; j++) {
      if (table.wants(j)) {
        double value = mark.read(row, j);
        if (Double.isFinite(value)) {
          table.number(rows, j, value);
        } else {
          table.other(rows, j, row.cell(j), row.line());
        }
      }
    }
    lastLine = row.line();
    rows++;
  }

  private IllegalArgumentException ragged(long line, int cells) {
    return request.error(
        "line " + line + ", column " + (Math.min(cells, width) + 1),
        "the row has "
            + Messages.count(cells, "cell")
            + ", but the table has "
            + Messages.count(width, "column")
            + (rows == 0
                ? ". If the table starts below, give " + request.option("skip-lines", line)
                : ". If the table ends above, give " + request.option("max-rows", rows))
            + ". If the cells are split wrongly, give --separator.");
  }

  private Table finish() {
    if (rows == 0) {
      throw ragged(footer, footerCells);
    }
    if (endsInTotal && request.maxRows() == null) {
      throw request.error(
          lastLine,
          "the last row looks like a total. Give "
              + request.option("max-rows", rows - 1)
              + " to leave it out, or "
              + request.option("max-rows", rows)
              + " to keep it.");
    }
    if (commentsInData > 0) {
      request.note("skipped " + Messages.count(commentsInData, "comment") + " among the rows.");
    }
    if (emptyRows > 0) {
      request.note(
          "skipped "
              + Messages.count(emptyRows, "row")
              + " of empty cells, which row numbers do not count.");
    }
    if (footer != 0) {
      request.note("skipped the text below the table, from line " + footer + ".");
    }
    return table.finish(rows);
  }
}
