package dev.leverage.cli.io;

/**
 * The share of Java's heap that one table may take, so that it is refused before the heap fills.
 */
final class HeapBudget {
  /** Leaves room for the collector's young generation and for the readers' buffers. */
  static final long LIMIT =
      Runtime.getRuntime().maxMemory() - Math.min(Runtime.getRuntime().maxMemory() / 4, 64 << 20);

  /** About what a short text takes beside its characters. */
  static final int BYTES_PER_TEXT = 56;

  private final String name;
  private long taken;

  /** Starts the account of the file with this name. */
  HeapBudget(String name) {
    this.name = name;
  }

  /** Counts memory that is about to be allocated. */
  void take(long bytes) {
    taken += bytes;
    if (taken > LIMIT) {
      throw exceeded();
    }
  }

  /** Refuses what is known to come and not to fit. */
  void expect(double bytes, String what) {
    if (taken + bytes > LIMIT) {
      throw refusal(what + " would take " + megabytes((long) bytes) + ", which is too large for");
    }
  }

  IllegalArgumentException exceeded() {
    return refusal("the table is too large for");
  }

  private IllegalArgumentException refusal(String cause) {
    return new IllegalArgumentException(
        "%s: %s the limit of %s of memory. Read less of it, or allow Java more, as in LEVERAGE_OPTS=-Xmx16g."
            .formatted(name, cause, megabytes(LIMIT)));
  }

  static String megabytes(long bytes) {
    return Math.round(bytes / 1e6) + " MB";
  }
}
