package dev.leverage.internal.backend.opencl;

import static dev.leverage.internal.backend.Limits.ceilDiv;
import static dev.leverage.internal.backend.opencl.OpenClStatus.check;

import dev.leverage.BackendException;
import dev.leverage.BackendKind;
import dev.leverage.internal.backend.Buffer;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.backend.gpu.GpuBackend;
import java.util.Objects;
import java.util.function.Function;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/** One OpenCL device, driven through one in-order queue. */
final class OpenClBackend extends GpuBackend {
  /** The most doubles that a transfer packs into a buffer of its own. */
  private static final int STAGED_LENGTH = 1 << 20;

  /** A closed buffer lives until its commands end. Past this many such bytes, wait for them. */
  private static final long MOST_LINGERING_BYTES = 32 << 20;

  /** A driver may hold commands back until it is flushed, and a flush costs a system call. */
  private static final int LAUNCHES_PER_FLUSH = 16;

  private final String description;
  private final cl_context context;
  private final cl_command_queue queue;
  private final OpenClProgram program;
  private final Limits limits;
  private final long usableBytes;
  private long allocatedBytes;
  private long lingeringBytes;
  private long launches;
  private boolean closed;

  @SuppressWarnings("deprecation") // the newer call for a queue needs OpenCL 2.0
  OpenClBackend(OpenClDevice device, Capacity capacity, Function<Shape, String> source) {
    description = device.description();
    cl_context_properties properties = new cl_context_properties();
    properties.addProperty(CL.CL_CONTEXT_PLATFORM, device.platform());
    cl_device_id[] ids = {device.id()};
    cl_context opened =
        OpenClStatus.create(
            "open " + description,
            status -> CL.clCreateContext(properties, 1, ids, null, null, status));
    context = opened;
    OpenClProgram built = null;
    try {
      built = OpenClProgram.build(opened, device, capacity, source);
      queue =
          OpenClStatus.create(
              "create a queue", status -> CL.clCreateCommandQueue(opened, device.id(), 0, status));
    } catch (RuntimeException e) {
      if (built != null) {
        built.close();
      }
      CL.clReleaseContext(opened);
      throw e;
    }
    program = built;
    // OpenCL cannot say what is free, so a tenth is left to the driver, the display and transfers.
    usableBytes = capacity.memoryBytes() / 10 * 9;
    long bufferLength = Math.min(capacity.bufferBytes() / Double.BYTES, Integer.MAX_VALUE);
    int leaf = program.shape().leaf();
    // A product of tiles of 2048 ends well within a display's watchdog, even at 50 Gflop/s.
    limits = new Limits(bufferLength, capacity.cpu() ? 512 : 1024, 2048, leaf, leaf);
  }

  @Override
  public BackendKind kind() {
    return BackendKind.OPENCL;
  }

  @Override
  public String device() {
    return description;
  }

  @Override
  public Limits limits() {
    return limits;
  }

  @Override
  public long freeBytes() {
    return Math.max(0, usableBytes - allocatedBytes);
  }

  @Override
  public Buffer allocate(long length) {
    // Drivers allocate on first use, so they would fail later, in some other call.
    if (length > limits.bufferLength() || length * Double.BYTES > freeBytes()) {
      throw new BackendException(
          "the OpenCL device cannot allocate "
              + length
              + " doubles: "
              + freeBytes()
              + " bytes are free, and a buffer holds at most "
              + limits.bufferLength()
              + " doubles");
    }
    return new OpenClBuffer(length, null);
  }

  // Strided transfers are packed by the copy kernel, since drivers disagree on the bounds of a
  // rectangular transfer that ends with its buffer.

  @Override
  public void upload(double[] from, int offset, Matrix to) {
    Pointer values = pointer(from, offset, to);
    if (to.size() <= STAGED_LENGTH) {
      // Filling a new buffer waits for no earlier command, as a write would.
      try (Buffer staged = new OpenClBuffer(to.size(), values)) {
        copy(Part.ALL, packed(staged, to), to);
      }
    } else if (contiguous(to)) {
      synchronize();
      check(
          CL.clEnqueueWriteBuffer(
              queue,
              memory(to),
              true,
              to.offset() * Double.BYTES,
              to.size() * Double.BYTES,
              values,
              0,
              null,
              null),
          "upload a matrix");
    } else {
      int half = to.cols() / 2;
      upload(from, offset, to.cols(0, half));
      upload(from, offset + half * to.rows(), to.cols(half, to.cols() - half));
    }
  }

  @Override
  public void download(Matrix from, double[] to, int offset) {
    Pointer values = pointer(to, offset, from);
    if (contiguous(from)) {
      // JOCL pins the array during the read, which stops the collector: wait before, not in it.
      synchronize();
      check(
          CL.clEnqueueReadBuffer(
              queue,
              memory(from),
              true,
              from.offset() * Double.BYTES,
              from.size() * Double.BYTES,
              values,
              0,
              null,
              null),
          "download a matrix");
    } else if (from.size() <= STAGED_LENGTH) {
      try (Buffer staged = new OpenClBuffer(from.size(), null)) {
        copy(Part.ALL, from, packed(staged, from));
        download(packed(staged, from), to, offset);
      }
    } else {
      int half = from.cols() / 2;
      download(from.cols(0, half), to, offset);
      download(from.cols(half, from.cols() - half), to, offset + half * from.rows());
    }
  }

  private static Pointer pointer(double[] array, int offset, Matrix a) {
    Objects.checkFromIndexSize(offset, a.size(), array.length);
    return Pointer.to(array).withByteOffset((long) offset * Double.BYTES);
  }

  private static boolean contiguous(Matrix a) {
    return a.cols() == 1 || a.ld() == a.rows();
  }

  private static Matrix packed(Buffer buffer, Matrix like) {
    return new Matrix(buffer, 0, like.rows(), like.cols(), like.rows());
  }

  @Override
  public void gemm(Op opA, Op opB, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    multiply(Part.ALL, opA, opB, alpha, a, b, beta, c);
  }

  @Override
  public void syrk(Op op, double alpha, Matrix a, double beta, Matrix c) {
    multiply(Part.LOWER, op, op == Op.N ? Op.T : Op.N, alpha, a, a, beta, c);
  }

  private void multiply(
      Part part, Op opA, Op opB, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    int tile = program.shape().gemm().tile();
    long down = ceilDiv(c.rows(), tile);
    long tiles = part == Part.ALL ? down * ceilDiv(c.cols(), tile) : down * (down + 1) / 2;
    launch(
        "gemm",
        tiles,
        c.rows(),
        c.cols(),
        opA.cols(a),
        flag(opA == Op.T),
        flag(opB == Op.T),
        gap(part),
        alpha,
        beta,
        a,
        b,
        c);
  }

  @Override
  public void trsm(Side side, Op op, double alpha, Matrix l, Matrix b) {
    boolean left = side == Side.LEFT;
    int count = left ? b.cols() : b.rows();
    // x L = b is L' x' = b'.
    boolean backward = left == (op == Op.T);
    launch("trsm", blocksFor(count), leafOrder(l), count, flag(left), flag(backward), alpha, l, b);
  }

  @Override
  public void potrf(Matrix a) {
    launch("potrf", 1, leafOrder(a), a);
  }

  @Override
  public void trtri(Matrix l) {
    launch("trtri", 1, leafOrder(l), l);
  }

  private int leafOrder(Matrix a) {
    if (a.rows() > program.shape().leaf()) {
      throw new IndexOutOfBoundsException("a triangle of order " + a.rows() + " is no leaf");
    }
    return a.rows();
  }

  private static int flag(boolean value) {
    return value ? 1 : 0;
  }

  @Override
  protected int block() {
    return program.shape().block();
  }

  @Override
  protected void launch(String name, long blocks, Object... arguments) {
    requireOpen();
    cl_kernel kernel = program.kernel(name);
    int index = 0;
    for (Object argument : arguments) {
      if (argument instanceof Matrix a) {
        set(kernel, index++, Sizeof.cl_mem, Pointer.to(memory(a)));
        set(kernel, index++, Sizeof.cl_long, Pointer.to(new long[] {a.offset()}));
        set(kernel, index++, Sizeof.cl_int, Pointer.to(new int[] {a.ld()}));
      } else if (argument instanceof Double value) {
        set(kernel, index++, Sizeof.cl_double, Pointer.to(new double[] {value}));
      } else {
        set(kernel, index++, Sizeof.cl_int, Pointer.to(new int[] {(Integer) argument}));
      }
    }
    long[] local = {program.shape().threads(name)};
    long[] global = {blocks * local[0]};
    check(
        CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, global, local, 0, null, null),
        "run " + name);
    if (++launches % LAUNCHES_PER_FLUSH == 0) {
      check(CL.clFlush(queue), "start its commands");
    }
  }

  private static void set(cl_kernel kernel, int index, int size, Pointer value) {
    check(CL.clSetKernelArg(kernel, index, size, value), "set a kernel's argument");
  }

  @Override
  public void synchronize() {
    requireOpen();
    check(CL.clFinish(queue), "finish its commands");
    lingeringBytes = 0;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      CL.clFinish(queue);
      CL.clReleaseCommandQueue(queue);
      program.close();
      CL.clReleaseContext(context);
    }
  }

  /** A released handle would crash the driver, and the JVM with it. */
  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the OpenCL back end is closed");
    }
  }

  private static cl_mem memory(Matrix a) {
    OpenClBuffer buffer = (OpenClBuffer) a.buffer();
    if (buffer.released) {
      throw new IllegalStateException("the buffer is closed");
    }
    return buffer.memory;
  }

  private final class OpenClBuffer implements Buffer {
    private final long length;
    private final cl_mem memory;
    private boolean released;

    OpenClBuffer(long length, @Nullable Pointer contents) {
      requireOpen();
      if (lingeringBytes > MOST_LINGERING_BYTES) {
        synchronize();
      }
      this.length = length;
      long bytes = length * Double.BYTES;
      long flags = CL.CL_MEM_READ_WRITE | (contents == null ? 0 : CL.CL_MEM_COPY_HOST_PTR);
      memory =
          OpenClStatus.create(
              "allocate " + bytes + " bytes",
              status -> CL.clCreateBuffer(context, flags, bytes, contents, status));
      allocatedBytes += bytes;
    }

    @Override
    public long length() {
      return length;
    }

    @Override
    public void close() {
      if (!released) {
        released = true;
        allocatedBytes -= length * Double.BYTES;
        lingeringBytes += length * Double.BYTES;
        check(CL.clReleaseMemObject(memory), "free a buffer");
      }
    }
  }
}
