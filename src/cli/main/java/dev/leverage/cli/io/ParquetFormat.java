package dev.leverage.cli.io;

import java.io.IOException;
import java.util.List;

/** One Parquet file. */
final class ParquetFormat implements Format {
  /** The byte after PAR1 opens a Thrift record, and tells it from a header such as PAR1,PAR2. */
  @Override
  public boolean recognises(Source source, InputFile file) {
    return source.magic.startsWith("PAR1")
        && source.magic.length() > 4
        && (source.magic.charAt(4) == '\025' || source.magic.indexOf(0) > 0);
  }

  @Override
  public Table read(Source source, ColumnSelector selector, InputFile file) throws IOException {
    return source.readAsFile(
        path -> ParquetReader.read(List.of(ParquetFolder.Part.lone(path)), selector, file));
  }
}
