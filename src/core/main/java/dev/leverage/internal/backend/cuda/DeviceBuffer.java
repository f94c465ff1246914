package dev.leverage.internal.backend.cuda;

import static dev.leverage.internal.backend.cuda.CudaStatus.DRIVER;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;

import dev.leverage.internal.backend.Buffer;
import dev.leverage.internal.backend.Matrix;
import java.util.Objects;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Doubles in a GPU's memory, and their copies to and from the host. */
final class DeviceBuffer implements Buffer {
  private final Context context;
  private final DeviceAddress start = new DeviceAddress();
  private final long length;
  private final Release release;

  DeviceBuffer(Context context, long length) {
    this.context = context;
    this.length = length;
    long bytes = length * Double.BYTES;
    release =
        context.own(
            DRIVER,
            "cuMemAlloc of " + bytes + " bytes",
            () -> JCudaDriver.cuMemAlloc(start, bytes),
            "cuMemFree",
            () -> JCudaDriver.cuMemFree(start));
  }

  static DeviceBuffer of(Matrix a) {
    return (DeviceBuffer) a.buffer();
  }

  /** The device address of a view's first entry. */
  static long address(Matrix a) {
    return of(a).address() + a.offset() * Double.BYTES;
  }

  long address() {
    return start.value();
  }

  @Override
  public long length() {
    return length;
  }

  /** Copies a view of this buffer from or to a packed array. */
  void transfer(Matrix view, double[] array, int offset, boolean toDevice) {
    // Native code would overrun the array unnoticed.
    Objects.checkFromIndexSize(offset, view.size(), array.length);
    Pointer host = Pointer.to(array).withByteOffset((long) offset * Double.BYTES);
    CUdeviceptr device = start.withByteOffset(view.offset() * Double.BYTES);
    long width = (long) view.rows() * Double.BYTES;
    long pitch = (long) view.ld() * Double.BYTES;
    if (view.cols() == 1 || pitch == width) {
      long bytes = width * view.cols();
      if (toDevice) {
        context.call(DRIVER, "cuMemcpyHtoD", () -> JCudaDriver.cuMemcpyHtoD(device, host, bytes));
      } else {
        context.call(DRIVER, "cuMemcpyDtoH", () -> JCudaDriver.cuMemcpyDtoH(host, device, bytes));
      }
    } else if (pitch > Integer.MAX_VALUE) {
      // That is the driver's largest pitch. A buffer has room for at most eight such columns.
      for (int j = 0; j < view.cols(); j++) {
        transfer(view.cols(j, 1), array, offset + j * view.rows(), toDevice);
      }
    } else {
      CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
      copy.WidthInBytes = width;
      copy.Height = view.cols();
      copy.srcMemoryType = toDevice ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
      copy.dstMemoryType = toDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
      copy.srcPitch = toDevice ? width : pitch;
      copy.dstPitch = toDevice ? pitch : width;
      if (toDevice) {
        copy.srcHost = host;
        copy.dstDevice = device;
      } else {
        copy.srcDevice = device;
        copy.dstHost = host;
      }
      // cuMemcpy2D is promised to work only with the pitches of cuMemAllocPitch.
      context.call(DRIVER, "cuMemcpy2DUnaligned", () -> JCudaDriver.cuMemcpy2DUnaligned(copy));
    }
  }

  @Override
  public void close() {
    release.close();
  }

  /** JCuda shows an address only to subclasses, and CUDA 13's binding needs the number. */
  private static final class DeviceAddress extends CUdeviceptr {
    long value() {
      return getNativePointer();
    }
  }
}
