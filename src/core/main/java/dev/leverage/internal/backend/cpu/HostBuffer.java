package dev.leverage.internal.backend.cpu;

import dev.leverage.BackendException;
import dev.leverage.internal.backend.Buffer;
import dev.leverage.internal.backend.Matrix;
import java.nio.DoubleBuffer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.Pointer;

/** Doubles outside the Java heap. They come from malloc, so no JVM or JavaCPP limit applies. */
final class HostBuffer implements Buffer {
  /** What one NIO buffer can address. */
  static final long MAX_LENGTH = Integer.MAX_VALUE / Double.BYTES;

  private static final int ALIGNMENT = 64;

  private final Pointer block;
  private final long address;
  private final DoubleBuffer doubles;
  private boolean closed;

  HostBuffer(long length) {
    Pointer allocated = Pointer.malloc(length * Double.BYTES + ALIGNMENT);
    if (Pointer.isNull(allocated)) {
      throw new BackendException(
          "the system refused " + length * Double.BYTES + " bytes of memory");
    }
    block = allocated;
    address = (block.address() + ALIGNMENT - 1) & -ALIGNMENT;
    doubles = new HostAddress(address).capacity(length).asBuffer();
  }

  /** The address of a view's first entry. */
  static DoublePointer pointer(Matrix a) {
    return new HostAddress(of(a).address + a.offset() * Double.BYTES);
  }

  /** Copies {@code count} entries of a column, from {@code row} down, to an array. */
  static void read(Matrix a, int row, int col, int count, double[] to, int offset) {
    of(a).doubles.get(index(a, row, col), to, offset, count);
  }

  /** Copies {@code count} values from an array into a column, from {@code row} down. */
  static void write(Matrix a, int row, int col, int count, double[] from, int offset) {
    of(a).doubles.put(index(a, row, col), from, offset, count);
  }

  static double get(Matrix a, int row, int col) {
    return of(a).doubles.get(index(a, row, col));
  }

  static void set(Matrix a, int row, int col, double value) {
    of(a).doubles.put(index(a, row, col), value);
  }

  Matrix asMatrix(int rows, int cols) {
    return new Matrix(this, 0, rows, cols, rows);
  }

  private static int index(Matrix a, int row, int col) {
    return (int) a.offset() + row + col * a.ld();
  }

  private static HostBuffer of(Matrix a) {
    HostBuffer buffer = (HostBuffer) a.buffer();
    if (buffer.closed) {
      throw new IllegalStateException("the buffer is closed");
    }
    return buffer;
  }

  @Override
  public long length() {
    return doubles.capacity();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      Pointer.free(block);
    }
  }

  private static final class HostAddress extends DoublePointer {
    HostAddress(long at) {
      address = at;
    }
  }
}
