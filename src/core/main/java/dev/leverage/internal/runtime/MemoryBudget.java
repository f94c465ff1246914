package dev.leverage.internal.runtime;

import dev.leverage.InsufficientMemoryException;
import dev.leverage.internal.backend.BufferPool;
import java.util.Locale;

/** Tells a job whether its matrices fit on the device, before it allocates them. */
public final class MemoryBudget {
  private final BufferPool pool;
  private final boolean checked;

  /** Asking a device is slow, so the members of a batch that fits as a whole are not checked. */
  MemoryBudget(BufferPool pool, boolean checked) {
    this.pool = pool;
    this.checked = checked;
  }

  /** Whether this many more doubles fit. */
  public boolean fits(double doubles) {
    return !checked || doubles * Double.BYTES <= (double) pool.backend().freeBytes();
  }

  /** Refuses work that does not fit. */
  public void require(double doubles, String what, String advice) {
    if (fits(doubles)) {
      return;
    }
    pool.close();
    long needed = (long) (doubles * Double.BYTES);
    long free = pool.backend().freeBytes();
    if (needed > free) {
      String message =
          "%s: %s needed, %s free on %s. %s"
              .formatted(what, bytes(needed), bytes(free), pool.backend().kind(), advice);
      throw new InsufficientMemoryException(message, needed, free);
    }
  }

  private static String bytes(long count) {
    return String.format(Locale.ROOT, "%d bytes (%.1f GiB)", count, (double) count / (1 << 30));
  }
}
