package dev.leverage.internal.runtime;

import dev.leverage.ProgressListener;
import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.BufferPool;
import java.util.function.BooleanSupplier;

/** What an algorithm sees of one call: the device, and the way back to the caller. */
public final class Job {
  private final BufferPool pool;
  private final ProgressListener listener;
  private final BooleanSupplier interrupted;
  private final JobLog log = new JobLog();

  public Job(BufferPool pool, ProgressListener listener, BooleanSupplier interrupted) {
    this.pool = pool;
    this.listener = listener;
    this.interrupted = interrupted;
  }

  /** A part of this job that has a log of its own and reports no progress. */
  public Job silent() {
    return new Job(pool, (stage, fraction) -> {}, interrupted);
  }

  /** A step whose notes and warnings do not concern the result. */
  public Job aside() {
    return new Job(pool, listener, interrupted);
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

  public MemoryBudget memory() {
    return new MemoryBudget(pool);
  }

  public JobLog log() {
    return log;
  }

  /** Where the job ran, and what it has logged so far. */
  public JobReport report() {
    return log.report(backend());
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
}
