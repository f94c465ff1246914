package dev.leverage.internal.backend.cuda;

import static dev.leverage.internal.backend.cuda.CudaStatus.BLAS;
import static dev.leverage.internal.backend.cuda.CudaStatus.DRIVER;
import static dev.leverage.internal.backend.cuda.CudaStatus.SOLVER;
import static dev.leverage.internal.backend.cuda.DeviceBuffer.address;

import dev.leverage.BackendKind;
import dev.leverage.internal.backend.Buffer;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import dev.leverage.internal.backend.gpu.GpuBackend;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.cublasOperation;
import jcuda.jcublas.cublasSideMode;
import org.jspecify.annotations.Nullable;

/** One NVIDIA GPU. Our kernels, cuBLAS and cuSOLVER share the default stream, which orders them. */
final class CudaBackend extends GpuBackend {
  /**
   * Reasoned for an H100, whose 132 multiprocessors each take a 128 x 128 piece of a product. A
   * tile of 4,096 makes nearly eight waves of them and one of 8,192 makes 31, past which larger
   * tiles only store more of the upper triangle. cuSOLVER overlaps its panels with its updates, so
   * it gets whole tiles. Solves are halved down to 1,024: that turns 7/8 of their work into
   * products, of which the smallest still fills four waves.
   */
  private static final Limits LIMITS = new Limits(Integer.MAX_VALUE, 4096, 8192, 8192, 1024);

  /** Left for workspaces, the libraries' lazily loaded code, and the rounding of a few tiles. */
  private static final long RESERVE = 512L << 20;

  /** More than any of our kernels takes. */
  private static final int MOST_PARAMETERS = 32;

  private final Context context;
  private final String description;
  private final Toolkit.Handles handles;
  private final CUmodule module = new CUmodule();
  private final Map<String, CUfunction> functions = new HashMap<>();
  private final Scalars scalars = new Scalars(MOST_PARAMETERS);
  private final Matrix info;
  private @Nullable Buffer workspace;

  /** The kernels compile while the context and the libraries start, since all three are slow. */
  static CudaBackend open(Installation cuda, CudaDevice device) {
    try (KernelCompiler.Pending kernels = cuda.compiler().start(device)) {
      Context context = new Context(device);
      try {
        return new CudaBackend(context, cuda.describe(device), cuda.toolkit().handles(), kernels);
      } catch (RuntimeException | Error e) {
        try (context) {
          throw e;
        }
      }
    }
  }

  private CudaBackend(
      Context context,
      String description,
      Toolkit.Handles handles,
      KernelCompiler.Pending kernels) {
    this.context = context;
    this.description = description;
    this.handles = handles;
    context.own(
        BLAS, "cublasCreate", handles::cublasCreate, "cublasDestroy", handles::cublasDestroy);
    context.own(
        SOLVER,
        "cusolverDnCreate",
        handles::cusolverDnCreate,
        "cusolverDnDestroy",
        handles::cusolverDnDestroy);
    byte[] cubin = kernels.cubin();
    context.own(
        DRIVER,
        "cuModuleLoadData",
        () -> JCudaDriver.cuModuleLoadData(module, cubin),
        "cuModuleUnload",
        () -> JCudaDriver.cuModuleUnload(module));
    info = new Matrix(new DeviceBuffer(context, 1), 0, 1, 1, 1);
  }

  @Override
  public BackendKind kind() {
    return BackendKind.CUDA;
  }

  @Override
  public String device() {
    return description;
  }

  @Override
  public Limits limits() {
    return LIMITS;
  }

  @Override
  public long freeBytes() {
    long[] free = {0};
    context.call(DRIVER, "cuMemGetInfo", () -> JCudaDriver.cuMemGetInfo(free, new long[1]));
    // An allocation takes whole pages of 2 MiB. Where tiles are many, each has over 200 pages.
    return Math.max(0, free[0] - free[0] / 200 - RESERVE);
  }

  @Override
  public Buffer allocate(long length) {
    return new DeviceBuffer(context, length);
  }

  @Override
  public void upload(double[] from, int offset, Matrix to) {
    DeviceBuffer.of(to).transfer(to, from, offset, true);
  }

  @Override
  public void download(Matrix from, double[] to, int offset) {
    // The copy would wait too, but with the array pinned, which stops the garbage collector.
    synchronize();
    DeviceBuffer.of(from).transfer(from, to, offset, false);
  }

  @Override
  public void gemm(Op opA, Op opB, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    context.call(
        BLAS,
        "cublasDgemm",
        () ->
            handles.dgemm(
                code(opA),
                code(opB),
                c.rows(),
                c.cols(),
                opA.cols(a),
                alpha,
                address(a),
                a.ld(),
                address(b),
                b.ld(),
                beta,
                address(c),
                c.ld()));
  }

  @Override
  public void syrk(Op op, double alpha, Matrix a, double beta, Matrix c) {
    context.call(
        BLAS,
        "cublasDsyrk",
        () ->
            handles.dsyrk(
                code(op),
                c.rows(),
                op.cols(a),
                alpha,
                address(a),
                a.ld(),
                beta,
                address(c),
                c.ld()));
  }

  @Override
  public void trsm(Side side, Op op, double alpha, Matrix l, Matrix b) {
    context.call(
        BLAS,
        "cublasDtrsm",
        () ->
            handles.dtrsm(
                code(side),
                code(op),
                b.rows(),
                b.cols(),
                alpha,
                address(l),
                l.ld(),
                address(b),
                b.ld()));
  }

  @Override
  public void potrf(Matrix a) {
    int n = a.rows();
    int[] doubles = {0};
    context.call(
        SOLVER,
        "cusolverDnDpotrf_bufferSize",
        () -> handles.dpotrfBufferSize(n, address(a), a.ld(), doubles));
    long work = address(workspace(Math.max(1, doubles[0]), 1));
    context.call(
        SOLVER,
        "cusolverDnDpotrf",
        () -> handles.dpotrf(n, address(a), a.ld(), work, doubles[0], address(info)));
    launch("mark_failed_pivot", 1, n, info, a);
  }

  /** Solves L W = I, since cuSOLVER's inverse is out of JCusolver's reach. */
  @Override
  public void trtri(Matrix l) {
    Matrix w = workspace(l.rows(), l.rows());
    fill(w, 0);
    fill(w.diagonal(), 1);
    trsm(Side.LEFT, Op.N, 1, l, w);
    copy(Part.LOWER, w, l);
  }

  /** A matrix for one operation. Freeing stalls the device, so the buffer only grows. */
  private Matrix workspace(int rows, int cols) {
    long length = (long) rows * cols;
    if (workspace == null || workspace.length() < length) {
      Buffer small = workspace;
      workspace = allocate(length);
      if (small != null) {
        small.close();
      }
    }
    return new Matrix(workspace, 0, rows, cols, rows);
  }

  @Override
  public void synchronize() {
    context.call(DRIVER, "cuCtxSynchronize", JCudaDriver::cuCtxSynchronize);
  }

  @Override
  protected int block() {
    return KernelCompiler.BLOCK;
  }

  @Override
  protected void launch(String kernel, long blocks, Object... arguments) {
    List<Pointer> values = new ArrayList<>();
    for (Object argument : arguments) {
      if (argument instanceof Matrix a) {
        values.add(scalars.putLong(values.size(), DeviceBuffer.of(a).address()));
        values.add(scalars.putLong(values.size(), a.offset()));
        values.add(scalars.putInt(values.size(), a.ld()));
      } else if (argument instanceof Double value) {
        values.add(scalars.putDouble(values.size(), value));
      } else {
        values.add(scalars.putInt(values.size(), (Integer) argument));
      }
    }
    Pointer table = Pointer.to(values.toArray(new Pointer[0]));
    CUfunction function = functions.computeIfAbsent(kernel, this::function);
    int grid = Math.toIntExact(blocks);
    context.call(
        DRIVER,
        "cuLaunchKernel of " + kernel,
        () ->
            JCudaDriver.cuLaunchKernel(function, grid, 1, 1, block(), 1, 1, 0, null, table, null));
  }

  private CUfunction function(String name) {
    CUfunction function = new CUfunction();
    context.call(
        DRIVER,
        "cuModuleGetFunction of " + name,
        () -> JCudaDriver.cuModuleGetFunction(function, module, name));
    return function;
  }

  private static int code(Op op) {
    return op == Op.N ? cublasOperation.CUBLAS_OP_N : cublasOperation.CUBLAS_OP_T;
  }

  private static int code(Side side) {
    return side == Side.LEFT ? cublasSideMode.CUBLAS_SIDE_LEFT : cublasSideMode.CUBLAS_SIDE_RIGHT;
  }

  @Override
  public void close() {
    context.close();
  }
}
