package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.runtime.Devices;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.Lanes;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * One pass over items, such as rows or cells, in the order of their groups of landmarks. Each lane
 * of each device takes an equal run of them, in chunks that lie within one group. A lane allocates
 * once and waits only when its outbox is full.
 */
final class Sweep {
  /** A lane's share of the device. {@code landmarks} are those of the present group. */
  record Lane(int index, Arena arena, Neighbourhood landmarks, Outbox outbox) {}

  /** What a lane does. */
  interface Worker {
    default void enter(int group) {}

    void visit(int[] items);

    static Worker of(IntConsumer enter, Consumer<int[]> visit) {
      return new Worker() {
        @Override
        public void enter(int group) {
          enter.accept(group);
        }

        @Override
        public void visit(int[] items) {
          visit.accept(items);
        }
      };
    }
  }

  /** The rows from which products run at full speed. */
  private static final int FULL_SPEED = 512;

  private final Job job;
  private final KernelFunction kernel;
  private final NearLandmarks landmarks;
  private final Buckets items;
  private final int chunk;
  private final int devices;
  private int done;

  /**
   * Item i belongs to groups[i], and has a matrix of up to {@code rows} x {@code cols} of its own.
   */
  Sweep(Job job, KernelFunction kernel, NearLandmarks landmarks, int[] groups, int rows, int cols) {
    this.job = job;
    this.kernel = kernel;
    this.landmarks = landmarks;
    items = Buckets.of(groups, landmarks.groups());
    long each = (long) rows * Math.max(cols, Math.max(Patches.COLUMNS, kernel.dimension() + 1));
    long height = IntStream.range(0, items.count()).map(items::size).max().orElseThrow();
    for (Backend device : job.devices()) {
      Limits limits = device.limits();
      // A chunk leaves most memory free.
      long wanted =
          Math.max(
              FULL_SPEED / rows, Math.min(limits.batchLength(), device.freeBytes() / 256) / each);
      long most = Math.min(limits.bufferLength() / each, rows == 1 ? 1 << 20 : Matrix.MOST_MEMBERS);
      height = Math.min(height, Math.min(wanted, most));
    }
    chunk = (int) Math.max(1, height);
    long shares = Math.min(groups.length, (long) groups.length * rows / FULL_SPEED);
    devices = (int) Math.max(1, Math.min(job.devices().size(), shares));
  }

  /** A sweep whose items are the groups themselves. */
  static Sweep ofGroups(Job job, KernelFunction kernel, NearLandmarks landmarks) {
    return new Sweep(
        job, kernel, landmarks, IntStream.range(0, landmarks.groups()).toArray(), 1, 1);
  }

  /** The most items in one visit. */
  int chunk() {
    return chunk;
  }

  /** The lanes of all devices together. */
  int lanes() {
    return devices
        * Math.max(1, Math.min(items.order().length / devices, lanes(job, landmarks.neighbours())));
  }

  /** Each lane has its own matrices of order k. Large ones keep every core busy by themselves. */
  static int lanes(Job job, int k) {
    return k > 1024 ? 1 : job.backend().lanes();
  }

  /**
   * Workers send results of up to {@code largest} doubles to the host, and {@code total} in all.
   */
  void run(String stage, long largest, long total, Function<Lane, Worker> workers) {
    long count = items.order().length;
    if (count == 0) {
      return;
    }
    int lanes = lanes();
    int each = lanes / devices;
    Devices.forEach(
        job,
        devices,
        (device, k) ->
            Lanes.forEach(
                device.silent(),
                stage,
                each,
                (unused, task) -> {
                  int index = k * each + task;
                  try (Arena arena = device.arena()) {
                    Neighbourhood near =
                        Neighbourhood.allocate(
                            arena, LoadedKernel.load(arena, kernel), landmarks.neighbours());
                    Lane lane = new Lane(index, arena, near, new Outbox(arena, largest, total));
                    walk(
                        device,
                        stage,
                        lane,
                        workers.apply(lane),
                        (int) (index * count / lanes),
                        (int) ((index + 1) * count / lanes));
                    lane.outbox().flush();
                  }
                }));
  }

  private void walk(Job device, String stage, Lane lane, Worker worker, int from, int to) {
    for (int group = 0; group < items.count(); group++) {
      int first = Math.max(from, items.starts()[group]);
      int end = Math.min(to, items.starts()[group + 1]);
      if (first < end) {
        lane.landmarks().load(landmarks.all().select(landmarks.of(group)));
        worker.enter(group);
        int height = Limits.ceilDiv(end - first, Limits.ceilDiv(end - first, chunk));
        for (; first < end; first += height) {
          int[] some = Arrays.copyOfRange(items.order(), first, Math.min(end, first + height));
          worker.visit(some);
          device.checkInterrupt();
          advance(stage, some.length);
        }
      }
    }
  }

  private synchronized void advance(String stage, int count) {
    done += count;
    job.progress(stage, (double) done / items.order().length);
  }
}
