package dev.leverage.internal.backend.cuda;

import static dev.leverage.internal.backend.cuda.CudaStatus.DRIVER;

import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.gpu.GpuBackend;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;

/**
 * Copies packed matrices between Java's arrays and a GPU, through page-locked memory. An upload
 * then waits only when that memory is full, and no array is pinned, which would stop the garbage
 * collector.
 */
final class PinnedTransfers {
  private static final int LENGTH = 2 * GpuBackend.PIECE_LENGTH;

  private final CudaStream stream;
  private final Pointer host = new Pointer();
  private final DoubleBuffer doubles;

  /** The doubles before this index may still be on their way. */
  private int used;

  PinnedTransfers(CudaStream stream) {
    this.stream = stream;
    long bytes = (long) LENGTH * Double.BYTES;
    stream
        .context()
        .own(
            DRIVER,
            "cuMemAllocHost",
            () -> JCudaDriver.cuMemAllocHost(host, bytes),
            "cuMemFreeHost",
            () -> JCudaDriver.cuMemFreeHost(host));
    doubles = host.getByteBuffer(0, bytes).order(ByteOrder.nativeOrder()).asDoubleBuffer();
  }

  void upload(double[] from, int offset, Matrix to) {
    int count = (int) to.size();
    int first = reserve(count);
    doubles.put(first, from, offset, count);
    stream.submit(
        DRIVER,
        "cuMemcpyHtoDAsync",
        () ->
            JCudaDriver.cuMemcpyHtoDAsync(
                DeviceBuffer.pointer(to), at(first), to.size() * Double.BYTES, stream.handle()));
  }

  void download(Matrix from, double[] to, int offset) {
    int count = (int) from.size();
    int first = reserve(count);
    stream.submit(
        DRIVER,
        "cuMemcpyDtoHAsync",
        () ->
            JCudaDriver.cuMemcpyDtoHAsync(
                at(first),
                DeviceBuffer.pointer(from),
                from.size() * Double.BYTES,
                stream.handle()));
    drain();
    doubles.get(first, to, offset, count);
  }

  /** Returns the start of room that no queued copy uses. */
  private int reserve(int count) {
    stream.context().requireOpen();
    if (used + count > LENGTH) {
      drain();
    }
    used += count;
    return used - count;
  }

  private void drain() {
    stream.synchronize();
    used = 0;
  }

  private Pointer at(int index) {
    return host.withByteOffset((long) index * Double.BYTES);
  }
}
