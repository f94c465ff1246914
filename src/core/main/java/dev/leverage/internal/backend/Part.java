package dev.leverage.internal.backend;

/** The entries of a matrix that an operation touches. It neither reads nor writes the others. */
public enum Part {
  /** Every entry. */
  ALL,
  /** The entries (i, j) with i >= j. */
  LOWER,
  /** The entries (i, j) with i > j. */
  BELOW_DIAGONAL;

  /** The first row of column {@code col} that belongs to this part. */
  public int firstRow(int col) {
    return switch (this) {
      case ALL -> 0;
      case LOWER -> col;
      case BELOW_DIAGONAL -> col + 1;
    };
  }
}
