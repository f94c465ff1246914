package dev.leverage.internal.backend;

/** One allocation of doubles on a device. Only the back end that made it can look inside. */
public interface Buffer extends AutoCloseable {
  /** The number of doubles. */
  long length();

  /** Frees the memory. Closing twice is harmless. */
  @Override
  void close();
}
