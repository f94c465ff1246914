package dev.leverage.internal.backend.cuda;

import static dev.leverage.internal.backend.cuda.CudaStatus.DRIVER;

import dev.leverage.internal.backend.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import jcuda.driver.CUcontext;
import jcuda.driver.JCudaDriver;

/**
 * A device's primary context, and what was created in it. The context is current only during a
 * call, so any thread may call, and other users of CUDA in the process keep their own.
 */
final class Context implements AutoCloseable {
  private final CUcontext handle = new CUcontext();
  private final List<Release> owned = new ArrayList<>();

  Context(CudaDevice device) {
    DRIVER.check(
        "cuDevicePrimaryCtxRetain",
        () -> JCudaDriver.cuDevicePrimaryCtxRetain(handle, device.handle()));
    owned.add(
        () ->
            DRIVER.check(
                "cuDevicePrimaryCtxRelease",
                () -> JCudaDriver.cuDevicePrimaryCtxRelease(device.handle())));
  }

  /** Makes one native call with the context current, and checks its status. */
  void call(CudaStatus library, String name, IntSupplier call) {
    requireOpen();
    run(() -> library.check(name, call));
  }

  boolean isOpen() {
    return !owned.isEmpty();
  }

  void requireOpen() {
    if (!isOpen()) {
      throw new IllegalStateException("the CUDA back end is closed");
    }
  }

  /**
   * Creates something that lives until the context closes, or until the result is released.
   * Releasing twice is harmless.
   */
  Release own(
      CudaStatus library, String name, IntSupplier create, String undo, IntSupplier destroy) {
    Release release =
        new Release() {
          private boolean done;

          @Override
          public void close() {
            if (!done) {
              run(this::destroy);
            }
          }

          private void destroy() {
            done = true;
            owned.remove(this);
            library.check(undo, destroy);
          }
        };
    call(
        library,
        name,
        () -> {
          int status = create.getAsInt();
          if (status == 0) {
            owned.add(release);
          }
          return status;
        });
    return release;
  }

  @SuppressWarnings("try")
  private void run(Runnable action) {
    DRIVER.check("cuCtxPushCurrent", () -> JCudaDriver.cuCtxPushCurrent(handle));
    try (Release pop =
        () -> DRIVER.check("cuCtxPopCurrent", () -> JCudaDriver.cuCtxPopCurrent(new CUcontext()))) {
      action.run();
    }
  }

  /** Releases everything, newest first and the context itself last, whatever fails on the way. */
  @Override
  public void close() {
    Arena.drain(owned, Release::close);
  }
}
