package dev.leverage.internal.kernel;

import java.util.stream.IntStream;

/**
 * Decides whether a loop may use Java's common pool. The jobs that run beside each other may not:
 * their callers can be that pool's own threads, which would then wait for work that none of them is
 * free to do.
 */
public final class Cores {
  private static final ThreadLocal<Boolean> ALONE = ThreadLocal.withInitial(() -> false);

  private Cores() {}

  /** From now on, this thread runs all its loops itself. */
  public static void workAlone() {
    ALONE.set(true);
  }

  /** The indices below {@code count}, in parallel where this thread may. */
  public static IntStream range(int count) {
    IntStream all = IntStream.range(0, count);
    return ALONE.get() ? all : all.parallel();
  }
}
