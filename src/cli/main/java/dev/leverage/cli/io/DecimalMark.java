package dev.leverage.cli.io;

/** Reads cells with a file's decimal mark, which the first cells that show one settle. */
final class DecimalMark {
  private final Request request;

  /** Whether 1.234 is a fraction unless shown otherwise. Semicolons suggest that it may not be. */
  private final boolean pointIsUsual;

  private char mark;
  private boolean groupsNoted;

  DecimalMark(Sample sample, Layout layout, TableBuilder table, Request request) {
    this.request = request;
    pointIsUsual = sample.separator != ';';
    mark = request.decimal();
    int lead = 0;
    for (Sample.Row row : sample.data) {
      for (int j = 0; j < sample.width && mark == 0 && Math.abs(lead) < 20; j++) {
        if (row.line() > layout.linesAbove() && table.wants(j) && sample.numeric.get(j)) {
          String cell = row.cells().get(j);
          lead += Double.isNaN(Cells.value(cell, ',')) ? 1 : 0;
          lead -= Double.isNaN(Cells.value(cell, '.')) ? 1 : 0;
        }
      }
    }
    if (lead != 0) {
      settle(lead > 0 ? '.' : ',');
    }
  }

  /** Returns the number in cell {@code j}, or NaN. */
  double read(Rows row, int j) {
    // While the mark is 0, only numbers without one pass.
    double plain = row.number(j, mark);
    if (!Double.isNaN(plain)) {
      return plain;
    }
    String cell = row.cell(j);
    if (mark == 0) {
      double point = Cells.value(cell, '.');
      double comma = Cells.value(cell, ',');
      if (Double.compare(point, comma) == 0) {
        return point;
      } else if (Double.isNaN(point)) {
        settle(',');
      } else if (Double.isNaN(comma) || (pointIsUsual && cell.indexOf(',') < 0)) {
        settle('.');
      } else {
        throw request.error(
            "line " + row.line() + ", column " + (j + 1),
            Messages.quote(cell)
                + " may have a decimal mark or a thousands separator. Give --decimal comma or"
                + " --decimal point.");
      }
      return read(row, j);
    }
    double grouped = Cells.value(cell, mark);
    if (!Double.isNaN(grouped) && !groupsNoted) {
      groupsNoted = true;
      request.note(
          "thousands separators are ignored, as in "
              + Messages.quote(cell)
              + " on line "
              + row.line()
              + ".");
    }
    return grouped;
  }

  private void settle(char found) {
    mark = found;
    if (found == ',') {
      request.note("commas are read as decimal marks.");
    }
  }
}
