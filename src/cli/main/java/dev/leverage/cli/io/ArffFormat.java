package dev.leverage.cli.io;

import java.io.IOException;

/** Weka's attribute-relation file format, dense or sparse. */
final class ArffFormat implements Format {
  /** A title above the declarations is an error of this format, and no start of a plain table. */
  private static final int LINES_SEEN = 5;

  @Override
  public boolean recognises(Source source, InputFile file) throws IOException {
    Lines lines = source.firstLines(file);
    int seen = 0;
    for (String line; seen < LINES_SEEN && (line = lines.next()) != null; ) {
      if (ArffReader.declares(line, "@relation") || ArffReader.declares(line, "@attribute")) {
        return true;
      }
      seen += line.isBlank() || line.stripLeading().startsWith("%") ? 0 : 1;
    }
    return false;
  }

  @Override
  public Table read(Source source, ColumnSelector selector, InputFile file) throws IOException {
    return new ArffReader(new Lines(source.in, file), file).read(selector);
  }
}
