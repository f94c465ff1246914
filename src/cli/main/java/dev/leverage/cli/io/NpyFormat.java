package dev.leverage.cli.io;

import dev.leverage.internal.store.NpyHeader;
import java.io.IOException;
import java.nio.file.Files;

/** One NumPy array, as numpy.save writes it. */
final class NpyFormat implements Format {
  @Override
  public boolean recognises(Source source, InputFile file) {
    return source.magic.startsWith(NpyHeader.MAGIC);
  }

  @Override
  public Table read(Source source, ColumnSelector selector, InputFile file) throws IOException {
    long length = source.path == null ? -1 : Files.size(source.path);
    return new NpyArray(source.in, length, file).toTable(selector);
  }
}
