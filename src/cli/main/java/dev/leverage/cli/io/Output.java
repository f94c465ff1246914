package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.leverage.internal.store.AtomicFile;
import dev.leverage.internal.store.NpyHeader;
import dev.leverage.internal.store.SafeText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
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
          "cannot write " + SafeText.path(file) + ": it names a directory");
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
      if (column.rows != columns.get(0).rows) {
        throw new IllegalStateException("the columns of a result differ in length");
      }
    }
    if (path == null) {
      try {
        writeCsv(columns, System.out);
      } catch (IOException e) {
        throw isPipe()
            ? new ClosedOutputException()
            : new UncheckedIOException("cannot write to standard output: is the disk full?", e);
      }
    } else if (path.toString().toLowerCase(Locale.ROOT).endsWith(".npy")) {
      AtomicFile.write(path, out -> writeNpy(columns, out));
    } else {
      AtomicFile.write(path, out -> writeCsv(columns, out));
    }
  }

  private static void writeCsv(List<Column> columns, OutputStream out) throws IOException {
    CsvWriter header = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out, UTF_8);
    header.writeRecord(columns.stream().map(column -> asText(column.name)).toList()).flush();
    // Turning doubles into digits takes most of the time, so all cores share it.
    int blocks = (columns.get(0).rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    for (int first = 0; first == 0 || first < blocks; first += BLOCKS_AT_ONCE) {
      IntStream batch = IntStream.range(first, Math.min(first + BLOCKS_AT_ONCE, blocks));
      for (byte[] block : batch.parallel().mapToObj(k -> lines(columns, k * BLOCK_ROWS)).toList()) {
        out.write(block);
      }
      // System.out keeps its failures to itself unless asked.
      if (out instanceof PrintStream standard && standard.checkError()) {
        throw new IOException("standard output has failed");
      }
    }
  }

  /** A file has a position and a pipe has none. The system's own message depends on the locale. */
  private static boolean isPipe() {
    try {
      return new FileOutputStream(FileDescriptor.out).getChannel().position() < 0;
    } catch (IOException e) {
      return true;
    }
  }

  /** A block of rows, as far as there are any. Numbers and booleans need no quotes. */
  private static byte[] lines(List<Column> columns, int first) {
    StringBuilder text = new StringBuilder();
    int end = Math.min(first + BLOCK_ROWS, columns.get(0).rows);
    for (int i = first; i < end; i++) {
      int start = text.length();
      for (Column column : columns) {
        column.append(i, text);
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
    String bare = SafeText.safe(name, Integer.MAX_VALUE).strip();
    return !bare.isEmpty() && "=+-@".indexOf(bare.charAt(0)) >= 0 ? "'" + bare : bare;
  }

  private static void writeNpy(List<Column> columns, OutputStream out) throws IOException {
    int rows = columns.get(0).rows;
    out.write(NpyHeader.of("<f8", false, rows, columns.size()));
    ByteBuffer row =
        ByteBuffer.allocate(Double.BYTES * columns.size()).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < rows; i++) {
      for (Column column : columns) {
        row.putDouble(column.value.applyAsDouble(i));
      }
      out.write(row.array());
      row.clear();
    }
  }
}
