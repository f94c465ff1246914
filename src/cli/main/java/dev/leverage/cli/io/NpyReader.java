package dev.leverage.cli.io;

import dev.leverage.internal.store.NpyHeader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * Streams a NumPy array into a table. Memory follows the bytes that come, not the header's claim.
 */
final class NpyReader {
  private NpyReader() {}

  /** Reads an unbuffered stream, which is that of {@code channel} if the file is large. */
  static Table read(
      InputStream in, @Nullable FileChannel channel, ColumnSelector selector, InputFile file)
      throws IOException {
    NpyHeader npy = NpyHeader.read(in, TableBuilder.MAX_ROWS, Header.MAX_COLUMNS, file::error);
    Integer limit = file.maxRows();
    int rows = limit == null ? npy.rows() : Math.min(limit, npy.rows());
    if (rows == 0) {
      return selector.emptyTable(file);
    }
    if (npy.columns() == 0) {
      throw file.error("the array has no columns.");
    }
    long left = (long) npy.rows() * npy.columns() * npy.size();
    long lacking = channel == null ? 0 : left - (channel.size() - channel.position());
    if (lacking > 0) {
      throw cutOff(npy, lacking, file);
    }
    Header header = Header.unnamed(npy.columns(), 0);
    TableBuilder table =
        new TableBuilder(header, selector, file, "row", channel == null ? 0 : rows);
    ByteBuffer buffer = ByteBuffer.allocate(1 << 16).order(npy.order()).limit(0);
    int outer = npy.fortran() ? npy.columns() : npy.rows();
    int inner = npy.fortran() ? npy.rows() : npy.columns();
    for (int a = 0; a < outer; a++) {
      for (int b = 0; b < inner; b++) {
        if (!buffer.hasRemaining()) {
          int wanted = (int) Math.min(left, buffer.capacity());
          int got = in.readNBytes(buffer.array(), 0, wanted);
          left -= got;
          if (got < wanted) {
            throw cutOff(npy, left, file);
          }
          buffer.position(0).limit(got);
        }
        double value = next(buffer, npy);
        int row = npy.fortran() ? b : a;
        int j = npy.fortran() ? a : b;
        if (row >= rows || !table.wants(j)) {
          continue;
        }
        if (Double.isFinite(value)) {
          table.number(row, j, value);
        } else {
          table.other(row, j, Double.toString(value), row + 1L);
        }
      }
    }
    if (in.read() >= 0) {
      throw file.error("more data follows the array. Save one array to a file.");
    }
    return table.finish(rows);
  }

  private static IllegalArgumentException cutOff(NpyHeader npy, long lacking, InputFile file) {
    return file.error(
        "the file is cut off: it is %s short of its array of %s by %s."
            .formatted(Messages.count(lacking, "byte"), npy.rows(), npy.columns()));
  }

  private static double next(ByteBuffer buffer, NpyHeader npy) {
    long bits =
        switch (npy.size()) {
          case 8 -> buffer.getLong();
          case 4 -> buffer.getInt();
          case 2 -> buffer.getShort();
          default -> buffer.get();
        };
    if (npy.kind() == 'f') {
      return switch (npy.size()) {
        case 8 -> Double.longBitsToDouble(bits);
        case 4 -> Float.intBitsToFloat((int) bits);
        default -> half((int) bits);
      };
    }
    if (npy.kind() == 'i' || bits >= 0) {
      return (double) bits;
    }
    // Unsigned, with the top bit set. Both halves are exact, so their sum rounds once.
    long unsigned = bits & (-1L >>> (64 - 8 * npy.size()));
    return (double) (unsigned >>> 32) * 0x1p32 + (double) (unsigned & 0xffffffffL);
  }

  /** IEEE binary16: a sign, 5 bits of exponent biased by 15, and 10 of fraction. */
  private static double half(int bits) {
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    double size =
        switch (exponent) {
          case 0 -> fraction * 0x1p-24;
          case 31 -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb(1024.0 + fraction, exponent - 25);
        };
    return bits < 0 ? -size : size;
  }
}
