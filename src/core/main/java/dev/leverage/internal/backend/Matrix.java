package dev.leverage.internal.backend;

/**
 * A column-major view of a buffer: entry (i, j) is element {@code offset + i + j * ld}. A view is
 * never empty and never leaves its buffer, so back ends check neither.
 */
public record Matrix(Buffer buffer, long offset, int rows, int cols, int ld) {
  public Matrix {
    if (rows < 1
        || cols < 1
        || ld < rows
        || offset < 0
        || offset + (cols - 1L) * ld + rows > buffer.length()) {
      throw new IndexOutOfBoundsException(
          "a %d x %d view at %d with stride %d in a buffer of %d"
              .formatted(rows, cols, offset, ld, buffer.length()));
    }
  }

  /** The {@code height} x {@code width} block whose first entry is ({@code row}, {@code col}). */
  public Matrix block(int row, int col, int height, int width) {
    if (row < 0 || col < 0 || height > rows - row || width > cols - col) {
      throw new IndexOutOfBoundsException(
          "a %d x %d block at (%d, %d) of %d x %d".formatted(height, width, row, col, rows, cols));
    }
    return new Matrix(buffer, offset + row + (long) col * ld, height, width, ld);
  }

  /** {@code count} whole rows. */
  public Matrix rows(int first, int count) {
    return block(first, 0, count, cols);
  }

  /** {@code count} whole columns. */
  public Matrix cols(int first, int count) {
    return block(0, first, rows, count);
  }

  /** The diagonal, as one row. */
  public Matrix diagonal() {
    return new Matrix(buffer, offset, 1, Math.min(rows, cols), ld + 1);
  }

  /** The number of entries. */
  public long size() {
    return (long) rows * cols;
  }
}
