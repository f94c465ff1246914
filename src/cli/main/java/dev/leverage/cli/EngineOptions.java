package dev.leverage.cli;

import dev.leverage.BackendKind;
import dev.leverage.Engine;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the work runs. */
final class EngineOptions {
  @Option(
      names = "--backend",
      order = 900,
      paramLabel = "NAME",
      description = "auto, cuda, opencl or cpu. Default: auto.")
  private BackendKind backend = BackendKind.AUTO;

  @Option(
      names = "--device",
      order = 901,
      paramLabel = "N",
      description = "A device of the named back end, as the command devices numbers it.")
  private @Nullable Integer device;

  /**
   * Starts loading the CPU's BLAS, which takes as long as reading a small table. A failure shows
   * again where the back end is used.
   */
  CompletableFuture<?> loadAhead() {
    if (backend != BackendKind.AUTO && backend != BackendKind.CPU) {
      return CompletableFuture.completedFuture(backend);
    }
    return CompletableFuture.runAsync(() -> Engine.open(BackendKind.CPU).close())
        .handle((loaded, failure) -> backend);
  }

  /** Opens an engine for one piece of work, with a progress bar that is gone when it returns. */
  <T> T compute(Function<Engine, T> work) {
    if (device != null && backend == BackendKind.AUTO) {
      throw new IllegalArgumentException(
          "--device counts within one back end: add --backend cuda or --backend opencl");
    }
    try (Engine engine = device == null ? Engine.open(backend) : Engine.open(backend, device);
        Progress progress = new Progress()) {
      engine.setProgressListener(progress);
      return work.apply(engine);
    }
  }
}
