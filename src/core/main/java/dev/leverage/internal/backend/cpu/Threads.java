package dev.leverage.internal.backend.cpu;

import dev.leverage.internal.kernel.Cores;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** Spreads loops over the cores. */
final class Threads {
  /** Below this many elementary steps, waking a second thread costs more than it saves. */
  private static final long WORTHWHILE = 1 << 18;

  private static final ThreadLocal<Boolean> IN_LANE = ThreadLocal.withInitial(() -> false);

  private Threads() {}

  /**
   * Runs lanes side by side. The cores are then busy, so loops within a lane stay on its thread.
   */
  static void inLanes(int count, IntConsumer lane) {
    Cores.range(count)
        .forEach(
            i -> {
              IN_LANE.set(true);
              try {
                lane.accept(i);
              } finally {
                IN_LANE.remove();
              }
            });
    // Other users of this OpenBLAS get all its threads back.
    OpenBlas.call(() -> {});
  }

  static boolean inLane() {
    return IN_LANE.get() || Cores.isOnOne();
  }

  /** Runs tasks 0 to count - 1, which take about {@code steps} elementary steps in all. */
  static void forEach(int count, long steps, IntConsumer task) {
    if (steps < WORTHWHILE || count == 1 || inLane()) {
      for (int i = 0; i < count; i++) {
        task.accept(i);
      }
      return;
    }
    // Each thread takes the next task, since those of a triangle differ in size.
    AtomicInteger next = new AtomicInteger();
    Cores.range(Math.min(count, OpenBlas.threads()))
        .forEach(
            thread -> {
              for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
                task.accept(i);
              }
            });
  }
}
