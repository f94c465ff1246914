package dev.leverage.cli.io;

import java.io.IOException;
import java.util.List;

/** A kind of file that may hold a table. It is known by its content, and never by its name. */
interface Format {
  /** In the order in which they are asked. Plain text takes whatever is left. */
  List<Format> ALL =
      List.of(
          new GzipFormat(),
          new NpyFormat(),
          new NpzFormat(),
          new ParquetFormat(),
          new ForeignFormat(),
          new ArffFormat(),
          new LibsvmFormat());

  /** Looks only at the start of the source. */
  boolean recognises(Source source, InputFile file) throws IOException;

  Table read(Source source, ColumnSelector selector, InputFile file) throws IOException;

  static Table readAny(Source source, ColumnSelector selector, InputFile file) throws IOException {
    for (Format format : ALL) {
      if (format.recognises(source, file)) {
        return format.read(source, selector, file);
      }
    }
    return TextReader.read(source, selector, file);
  }
}
