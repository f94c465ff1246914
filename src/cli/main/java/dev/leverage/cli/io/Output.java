package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where a command's results go: standard output, a CSV file or a .npy file. */
public final class Output {
  private static final int BLOCK_ROWS = 1024;
  private static final int BLOCKS_AT_ONCE = 32;

  private final @Nullable Path path;

  private Output(@Nullable Path path) {
    this.path = path;
  }

  /**
   * Returns the output to a file, or to standard output for null or {@code -}.
   *
   * @throws IllegalArgumentException if the file cannot be written, so that no work is wasted
   */
  public static Output to(@Nullable String file) {
    if (file == null || file.equals("-") || file.equals("/dev/stdout")) {
      return new Output(null);
    }
    Path path = Path.of(file);
    if (file.endsWith("/")) {
      throw new IllegalArgumentException(
          "cannot write " + Messages.path(file) + ": it names a directory");
    }
    AtomicFile.check(path);
    return new Output(path);
  }

  /**
   * Writes columns of equal length: to a file, all of them or nothing.
   *
   * @throws ClosedOutputException if standard output is a pipe that nobody reads any more
   * @throws UncheckedIOException if the write fails
   */
  public void write(List<Column> columns) {
    for (Column column : columns) {
      if (column.rows() != columns.get(0).rows()) {
        throw new IllegalStateException("the columns of a result differ in length");
      }
    }
    if (path == null) {
      try {
        writeCsv(columns, new StandardOutput());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    } else if (path.toString().toLowerCase(Locale.ROOT).endsWith(".npy")) {
      AtomicFile.write(path, out -> writeNpy(columns, out));
    } else {
      AtomicFile.write(path, out -> writeCsv(columns, out));
    }
  }

  private static void writeCsv(List<Column> columns, OutputStream out) throws IOException {
    CsvWriter header = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out, UTF_8);
    String[] names = new String[columns.size()];
    for (int j = 0; j < names.length; j++) {
      names[j] = asText(columns.get(j).name());
    }
    header.writeRecord(names).flush();
    long rows = columns.get(0).rows();
    if (rows <= BLOCK_ROWS) {
      out.write(lines(columns, 0));
      return;
    }
    // Turning doubles into digits takes most of the time, so all cores share it.
    long step = (long) BLOCK_ROWS * BLOCKS_AT_ONCE;
    for (long top = 0; top < rows; top += step) {
      long first = top;
      for (byte[] block :
          IntStream.range(0, BLOCKS_AT_ONCE)
              .parallel()
              .mapToObj(k -> lines(columns, first + (long) k * BLOCK_ROWS))
              .toList()) {
        out.write(block);
      }
    }
  }

  /** A block of rows, as far as there are any. Numbers and booleans need no quotes. */
  private static byte[] lines(List<Column> columns, long first) {
    StringBuilder text = new StringBuilder();
    long end = Math.min(first + BLOCK_ROWS, columns.get(0).rows());
    for (long i = first; i < end; i++) {
      int start = text.length();
      for (Column column : columns) {
        column.append((int) i, text);
        text.append(',');
      }
      text.setLength(text.length() - 1);
      // A lone empty cell would be an empty line, which readers skip.
      text.append(text.length() == start ? "\"\"\n" : "\n");
    }
    return text.toString().getBytes(UTF_8);
  }

  /** A leading apostrophe stops a spreadsheet from running a name as a formula. */
  private static String asText(String name) {
    String bare = Messages.safe(name, Integer.MAX_VALUE).strip();
    return !bare.isEmpty() && "=+-@".indexOf(bare.charAt(0)) >= 0 ? "'" + bare : bare;
  }

  private static void writeNpy(List<Column> columns, OutputStream out) throws IOException {
    int rows = columns.get(0).rows();
    out.write(NpyHeader.ofDoubles(rows, columns.size()));
    ByteBuffer row =
        ByteBuffer.allocate(Double.BYTES * columns.size()).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < rows; i++) {
      for (Column column : columns) {
        row.putDouble(column.value(i));
      }
      out.write(row.array());
      row.clear();
    }
  }
}
