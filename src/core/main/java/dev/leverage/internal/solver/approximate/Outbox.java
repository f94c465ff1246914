package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.Matrix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Collects small results on the device, so that one wait brings many of them to the host. */
final class Outbox {
  private record Parcel(int start, int length, Consumer<double[]> receiver) {}

  private final Backend backend;
  private final Matrix store;
  private final List<Parcel> parcels = new ArrayList<>();
  private int used;

  /** For results of at most {@code largest} doubles each, and about {@code total} in all. */
  Outbox(Arena arena, long largest, long total) {
    backend = arena.backend();
    Limits limits = backend.limits();
    long usual = Math.min(total, Math.min(limits.bufferLength(), limits.batchLength() / 4));
    store = arena.matrix((int) Math.max(largest, usual), 1);
  }

  /** Zeros to be overwritten before the next call. The receiver gets them later, packed. */
  Matrix reserve(int rows, int cols, Consumer<double[]> receiver) {
    if (rows * cols > store.rows() - used) {
      flush();
    }
    Matrix result = new Matrix(store.buffer(), used, rows, cols, rows);
    backend.fill(result, 0);
    parcels.add(new Parcel(used, rows * cols, receiver));
    used += rows * cols;
    return result;
  }

  void flush() {
    if (used > 0) {
      double[] all = Dense.download(backend, store.rows(0, used));
      for (Parcel parcel : parcels) {
        parcel
            .receiver()
            .accept(
                parcels.size() == 1
                    ? all
                    : Arrays.copyOfRange(all, parcel.start(), parcel.start() + parcel.length()));
      }
      parcels.clear();
      used = 0;
    }
  }
}
