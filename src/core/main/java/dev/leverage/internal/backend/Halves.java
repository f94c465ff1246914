package dev.leverage.internal.backend;

/** A triangle as two triangles and the block between them. */
public record Halves(Matrix top, Matrix below, Matrix bottom) {
  public static Halves of(Matrix a) {
    int n = a.rows();
    // A cut on a multiple of 32 keeps the blocks aligned and the leaves full.
    return at(a, n > 32 ? Limits.ceilDiv(n / 2, 32) * 32 : n / 2);
  }

  /** With a top of order k. */
  static Halves at(Matrix a, int k) {
    int n = a.rows();
    return new Halves(a.block(0, 0, k, k), a.block(k, 0, n - k, k), a.block(k, k, n - k, n - k));
  }
}
