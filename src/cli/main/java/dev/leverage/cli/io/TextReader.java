package dev.leverage.cli.io;

import dev.leverage.internal.store.SafeText;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;

/** Streams the rows of a text file into a table. */
final class TextReader {
  private static final Set<String> TOTALS =
      Set.of("total", "totals", "total:", "grand total", "sum");

  private final InputFile file;
  private final Preview preview;
  private final int width;
  private final TableBuilder table;
  private final DecimalMark mark;
  private int rows;
  private long lastLine;
  private boolean endsInTotal;
  private long commentsInData;
  private boolean warnedOfComment;
  private long emptyRows;

  /** The first line of the text that has come since the last row, or 0. */
  private long footer;

  private int footerCells;

  private TextReader(Preview preview, Header header, TableBuilder table, InputFile file) {
    this.file = file;
    this.preview = preview;
    this.table = table;
    width = header.width();
    mark = new DecimalMark(preview, header, table, file);
  }

  static Table read(Source bytes, ColumnSelector selector, InputFile file) throws IOException {
    TextInput source = new TextInput(bytes.in, file);
    Preview preview = SeparatorDetector.choose(source, file);
    Header header = new HeaderDetector(preview, file).detect();
    RowReader cursor = source.allRows(preview.separator);
    if (header.width() == 0) {
      while (cursor.next()) {
        if (cursor.used > 0) {
          String cure = file.option("skip-lines", cursor.line - 1);
          throw file.error(cursor.line, "the table starts too far down. Give " + cure + ".");
        }
      }
      return selector.emptyTable(file);
    }
    TableBuilder table = new TableBuilder(header, selector, file, "line");
    table.guess(file.maxRows() == null ? RowCount.of(bytes.path, header) : 0);
    TextReader reader = new TextReader(preview, header, table, file);
    while (file.wantsMore(reader.rows) && cursor.next()) {
      if (cursor.line > header.linesAbove()) {
        reader.take(cursor);
      }
    }
    return reader.rows == 0 && reader.footer == 0 ? selector.emptyTable(file) : reader.finish();
  }

  private void take(RowReader row) {
    if (row.comment != null) {
      takeComment(row, row.comment);
      return;
    }
    // A lone pair of quotes is how a one-column file writes an empty cell.
    if (row.used == 0 && !(width == 1 && row.firstQuoted)) {
      emptyRows += row.size > 1 && row.size >= width && rows > 0 ? 1 : 0;
      return;
    }
    boolean fits = row.used <= width && width <= row.size;
    boolean lone = row.used == 1 && width > 1 && !preview.data.isEmpty();
    if ((!fits || lone) && isProse(row.row())) {
      if (row.cell(0).startsWith("#")) {
        commentsInData++;
      } else if (footer == 0) {
        footer = row.line;
        footerCells = row.used;
      }
    } else if (!fits) {
      throw ragged(row.line, row.size < width ? row.size : row.used);
    } else {
      takeCells(row);
    }
  }

  /** A line may start with # and still be data: #N/A, or a label such as #ff0000. */
  private void takeComment(RowReader row, String comment) {
    if (rows > 0 && comment.startsWith(" name: ")) {
      throw file.error(
          row.line,
          "a second table starts here, which Octave calls %s. Give %s to read the first, or %s to read the second."
              .formatted(
                  SafeText.quote(comment.substring(" name: ".length())),
                  file.option("max-rows", rows),
                  file.option("skip-lines", row.line)));
    }
    boolean labelled = !preview.numeric.get(0) || !table.wants(0);
    RowReader cells = row.split("#" + comment);
    Row split = cells.row();
    if (split.fits(width)
        && (CellSyntax.isMissing(split.cell(0))
            || (labelled && (!split.numbers().isEmpty() || preview.data.isEmpty())))) {
      if (!comment.isEmpty() && comment.charAt(0) > ' ') {
        takeCells(cells);
        return;
      }
      // A heading in Markdown and a row that is commented out look alike.
      if (!warnedOfComment && preview.separator != RowReader.WHITESPACE) {
        warnedOfComment = true;
        file.note(
            "warning: line %s is skipped as a comment, but has the cells of a row. If such lines are data, put their first cells in quotes."
                .formatted(row.line));
      }
    }
    commentsInData += rows > 0 ? 1 : 0;
  }

  /** Whether a row that is out of shape is words, rather than a damaged row of numbers. */
  private boolean isProse(Row row) {
    if (!row.isWord(0)) {
      return false;
    }
    // Below a column of labels, one word may be a row that has lost its numbers.
    boolean sentence = !row.fits(width) && (row.used() > 1 || row.cell(0).indexOf(' ') > 0);
    return row.cell(0).startsWith("#")
        || (row.numbers().isEmpty() && (preview.numeric.get(0) || sentence));
  }

  private void takeCells(RowReader row) {
    if (footer != 0) {
      throw ragged(footer, footerCells);
    }
    if (rows == TableBuilder.MAX_ROWS) {
      throw file.error(row.line, "more than the limit of " + rows + " rows.");
    }
    endsInTotal =
        width > 1
            && row.startsWithLetter()
            && TOTALS.contains(row.cell(0).toLowerCase(Locale.ROOT));
    for (int j = 0; j < width; j++) {
      if (table.wantsText(j)) {
        table.text(rows, j, row.exactCell(j), row.line);
      }
      if (table.wants(j)) {
        double value = preview.booleans.get(j) ? CellSyntax.truth(row.cell(j)) : Double.NaN;
        value = Double.isNaN(value) ? mark.read(row, j) : value;
        if (Double.isFinite(value)) {
          table.number(rows, j, value);
        } else {
          table.other(rows, j, row.cell(j), row.line);
        }
      }
    }
    lastLine = row.line;
    rows++;
  }

  private IllegalArgumentException ragged(long line, int cells) {
    String cure =
        rows == 0
            ? "starts below, give " + file.option("skip-lines", line)
            : "ends above, give " + file.option("max-rows", rows);
    return file.error(
        line,
        Math.min(cells, width),
        "the row has %s, but the table has %s. If the table %s."
                .formatted(Messages.count(cells, "cell"), Messages.count(width, "column"), cure)
            + " If the cells are split wrongly, give --separator.");
  }

  private Table finish() {
    if (rows == 0) {
      throw ragged(footer, footerCells);
    }
    if (endsInTotal && file.maxRows() == null) {
      throw file.error(
          lastLine,
          "the last row looks like a total. Give %s to leave it out, or %s to keep it."
              .formatted(file.option("max-rows", rows - 1), file.option("max-rows", rows)));
    }
    if (commentsInData > 0) {
      file.note("skipped " + Messages.count(commentsInData, "comment") + " among the rows.");
    }
    if (emptyRows > 0) {
      String count = Messages.count(emptyRows, "row");
      file.note("skipped " + count + " of empty cells, which row numbers do not count.");
    }
    if (footer != 0) {
      file.note("skipped the text below the table, from line " + footer + ".");
    }
    return table.finish(rows);
  }
}
