package dev.leverage.internal.backend.cuda;

import static dev.leverage.internal.backend.cuda.CudaStatus.DRIVER;

import java.util.function.IntSupplier;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/**
 * The queue that orders one back end's kernels, library calls and copies. It neither waits for the
 * other CUDA code in the process nor makes that wait.
 */
final class CudaStream {
  private final Context context;
  private final StreamHandle handle = new StreamHandle();

  /** Whether work may have been queued since the last wait. */
  private boolean busy;

  CudaStream(Context context) {
    this.context = context;
    context.own(
        DRIVER,
        "cuStreamCreate",
        () -> JCudaDriver.cuStreamCreate(handle, CUstream_flags.CU_STREAM_NON_BLOCKING),
        "cuStreamDestroy",
        () -> JCudaDriver.cuStreamDestroy(handle));
  }

  Context context() {
    return context;
  }

  StreamHandle handle() {
    return handle;
  }

  /** Makes a call that puts work on this stream. It may have done so even if it throws. */
  void submit(CudaStatus library, String name, IntSupplier call) {
    busy = true;
    context.call(library, name, call);
  }

  /** Waits for everything so far. */
  void synchronize() {
    if (busy) {
      context.call(DRIVER, "cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(handle));
      busy = false;
    }
  }

  /** Releases something that queued work may still use, once that work has ended or failed. */
  void releaseWhenIdle(Release release) {
    try (release) {
      if (context.isOpen()) {
        synchronize();
      }
    }
  }

  /** JCuda shows a handle only to subclasses, and CUDA 13's binding needs the number. */
  static final class StreamHandle extends CUstream {
    long value() {
      return getNativePointer();
    }
  }
}
