package dev.leverage.internal.run;

import dev.leverage.InsufficientMemoryException;
import dev.leverage.ProgressListener;
import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.BufferPool;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** What an algorithm sees of one call: the device, and the way back to the caller. */
public final class Job {
  private static final String LOST_DIGITS = "digits are lost to rounding at lambda = ";

  private final BufferPool pool;
  private final ProgressListener listener;
  private final BooleanSupplier interrupted;
  private final boolean checksMemory;
  private double rounding;
  private final Set<String> notes = new LinkedHashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  public Job(BufferPool pool, ProgressListener listener, BooleanSupplier interrupted) {
    this(pool, listener, interrupted, true);
  }

  private Job(
      BufferPool pool,
      ProgressListener listener,
      BooleanSupplier interrupted,
      boolean checksMemory) {
    this.pool = pool;
    this.listener = listener;
    this.interrupted = interrupted;
    this.checksMemory = checksMemory;
  }

  /**
   * One problem of a batch, with notes of its own. The batch reports progress, and may check memory
   * for all.
   */
  public Job member(boolean checksMemory) {
    Job member = new Job(pool, (stage, fraction) -> {}, interrupted, checksMemory);
    member.notes.addAll(notes);
    return member;
  }

  /** A step whose notes and warnings do not concern the result. */
  public Job aside() {
    return new Job(pool, listener, interrupted, checksMemory);
  }

  public Backend backend() {
    return pool.backend();
  }

  public BufferPool pool() {
    return pool;
  }

  public Arena arena() {
    return new Arena(pool);
  }

  /** Whether this many more doubles fit on the device. */
  public boolean fits(double doubles) {
    return !checksMemory || doubles * Double.BYTES <= (double) backend().freeBytes();
  }

  /** Refuses a job that does not fit, before it allocates. */
  public void require(double doubles, String what, String advice) {
    if (fits(doubles)) {
      return;
    }
    pool.close();
    long needed = (long) (doubles * Double.BYTES);
    long free = backend().freeBytes();
    if (needed > free) {
      throw new InsufficientMemoryException(
          what
              + ": "
              + bytes(needed)
              + " needed, "
              + bytes(free)
              + " free on "
              + backend().kind()
              + ". "
              + advice,
          needed,
          free);
    }
  }

  /** Reports progress, and throws if the caller was interrupted. */
  public synchronized void progress(String stage, double fraction) {
    checkInterrupt();
    listener.onProgress(stage, Math.min(1, fraction));
  }

  public void checkInterrupt() {
    if (interrupted.getAsBoolean()) {
      throw Worker.cancellation();
    }
  }

  /** One of many independent tasks. Tasks of the same lane never overlap. */
  public interface Task {
    void run(int lane, int index);
  }

  /** The lanes over which {@link #forEach} deals this many tasks. */
  public int lanesFor(int count) {
    return Math.max(1, Math.min(count, backend().lanes()));
  }

  /** Runs small tasks side by side, dealt to lanes in a fixed order so that results repeat. */
  public void forEach(String stage, int count, Task task) {
    int lanes = lanesFor(count);
    AtomicReference<Throwable> failure = new AtomicReference<>();
    int[] done = {0};
    backend()
        .inLanes(
            lanes,
            lane -> {
              try {
                for (int i = lane; i < count && failure.get() == null; i += lanes) {
                  task.run(lane, i);
                  synchronized (this) {
                    done[0]++;
                    progress(stage, (double) done[0] / count);
                  }
                }
              } catch (RuntimeException | Error e) {
                failure.compareAndSet(null, e); // thrown only once no lane uses the caller's memory
              }
            });
    if (failure.get() instanceof RuntimeException e) {
      throw e;
    }
    if (failure.get() instanceof Error e) {
      throw e;
    }
  }

  /** Records an estimate of the relative error that rounding causes. */
  void rounded(double error, double lambda) {
    if (error > Math.max(rounding, 1e-6)) {
      warnings.removeIf(warning -> warning.startsWith(LOST_DIGITS));
      warn(
          LOST_DIGITS
              + lambda
              + ": as few as "
              + (int) -Math.log10(error)
              + " may be right. A larger lambda keeps more");
    }
    rounding = Math.max(rounding, error);
  }

  /** The largest such estimate so far. */
  public double rounding() {
    return rounding;
  }

  /** Records a choice that was made automatically. */
  public void note(String text) {
    notes.add(text);
  }

  /** Records a reason to doubt the result. */
  public void warn(String text) {
    warnings.add(text);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  private static String bytes(long count) {
    return String.format(Locale.ROOT, "%d bytes (%.1f GiB)", count, (double) count / (1 << 30));
  }
}
