package dev.leverage.cli.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Foresees the number of rows in a text file, so that its columns are allocated once. A wrong count
 * costs a copy of each column in turn, and changes no result.
 */
final class RowCount {
  private static final int LARGE_BYTES = 1 << 20;

  private RowCount() {}

  /**
   * Counts the lines below the header that have a digit and are no comments, or returns 0. A small
   * file is not worth it.
   */
  static int of(@Nullable Path path, Header header) throws IOException {
    if (path == null || Files.size(path) < LARGE_BYTES) {
      return 0;
    }
    try (FileChannel channel = FileChannel.open(path)) {
      return count(channel, header);
    }
  }

  private static int count(FileChannel channel, Header header) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
    byte[] bytes = buffer.array();
    long line = 1;
    long rows = 0;
    boolean settled = false;
    byte previous = '\n';
    long position = 0;
    for (int n; (n = channel.read(buffer.clear(), position)) > 0; position += n) {
      for (int i = 0; i < n; i++) {
        byte c = bytes[i];
        if (c == '\n' || c == '\r') {
          line += c == '\n' && previous == '\r' ? 0 : 1;
          settled = false;
        } else if (settled) {
          i = nextControl(bytes, i + 1, n) - 1;
        } else if (c == '#' && (previous == '\n' || previous == '\r')) {
          settled = true;
        } else if (DecimalParser.isDigit((char) c)) {
          settled = true;
          rows += line > header.linesAbove() ? 1 : 0;
        }
        previous = c;
      }
    }
    // A cell takes a byte at least, so more rows than that mean a ragged file.
    long most = Math.min(position / header.width(), TableBuilder.MAX_ROWS);
    return rows <= most ? (int) rows : 0;
  }

  private static int nextControl(byte[] bytes, int from, int to) {
    for (int i = from; i < to; i++) {
      if (bytes[i] <= '\r') {
        return i;
      }
    }
    return to;
  }
}
