package dev.leverage.internal.backend;

/** Whether an operand is used as it is or transposed. */
public enum Op {
  N,
  T;

  /** The rows of op(a). */
  public int rows(Matrix a) {
    return this == N ? a.rows() : a.cols();
  }

  /** The columns of op(a). */
  public int cols(Matrix a) {
    return this == N ? a.cols() : a.rows();
  }
}
