package dev.leverage.internal.backend;

/** The type of a buffer's elements. */
public enum Precision {
  FLOAT64(Double.BYTES),
  FLOAT32(Float.BYTES);

  public final int bytes;

  Precision(int bytes) {
    this.bytes = bytes;
  }
}
