package dev.leverage.cli;

import dev.leverage.ProgressListener;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A bar on standard error for each stage of long work. */
final class Progress implements ProgressListener, AutoCloseable {
  private static final long SILENT_NANOS = 700_000_000;
  private static final int STEPS = 100;

  /** Java cannot tell whether standard error alone is a terminal, so the launcher does. */
  private final boolean terminal = Boolean.getBoolean("leverage.terminal");

  private final long start = System.nanoTime();
  private @Nullable ProgressBar bar;

  @Override
  public synchronized void onProgress(String stage, double fraction) {
    if (!terminal || System.nanoTime() - start < SILENT_NANOS) {
      return;
    }
    if (bar == null || !bar.getTaskName().equals(stage)) {
      close();
      bar =
          new ProgressBarBuilder()
              .setTaskName(stage)
              .setInitialMax(STEPS)
              .setStyle(ProgressBarStyle.ASCII)
              .setUpdateIntervalMillis(200)
              .clearDisplayOnFinish()
              .setConsumer(new ConsoleProgressBarConsumer(System.err, 79))
              .build();
    }
    bar.stepTo((long) (STEPS * fraction));
  }

  @Override
  public synchronized void close() {
    if (bar != null) {
      bar.close();
      bar = null;
    }
  }
}
