package dev.leverage.internal.backend;

/** One allocation on a device. Only the back end that made it can look inside. */
public interface Buffer extends AutoCloseable {
  /** The number of elements. */
  long length();

  Precision precision();

  /** Frees the memory. Closing twice is harmless. */
  @Override
  void close();
}
