package dev.leverage.internal.backend.cpu;

import dev.leverage.BackendKind;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Buffer;
import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.backend.Side;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** The back end on the host's cores. It keeps no state, so several threads may call it at once. */
final class CpuBackend implements Backend {
  private static final Limits LIMITS = new Limits(HostBuffer.MAX_LENGTH, 2048, 3072, 16, 128, 3072);

  /** Short solves are the faster on one thread, but OpenBLAS cannot share them among several. */
  private static final Limits LANE_LIMITS =
      new Limits(HostBuffer.MAX_LENGTH, 2048, 3072, 16, 32, 3072);

  private final int threads;

  CpuBackend(int threads) {
    this.threads = threads;
  }

  @Override
  public BackendKind kind() {
    return BackendKind.CPU;
  }

  @Override
  public String device() {
    return System.getProperty("os.arch")
        + ", OpenBLAS on "
        + threads
        + (threads == 1 ? " thread" : " threads");
  }

  @Override
  public Limits limits() {
    return Threads.inLane() ? LANE_LIMITS : LIMITS;
  }

  @Override
  public long freeBytes() {
    return HostMemory.freeBytes();
  }

  @Override
  public Buffer allocate(long length) {
    return new HostBuffer(length);
  }

  @Override
  public void upload(double[] from, int offset, Matrix to) {
    for (int j = 0; j < to.cols(); j++) {
      HostBuffer.write(to, 0, j, to.rows(), from, offset + j * to.rows());
    }
  }

  @Override
  public void download(Matrix from, double[] to, int offset) {
    for (int j = 0; j < from.cols(); j++) {
      HostBuffer.read(from, 0, j, from.rows(), to, offset + j * from.rows());
    }
  }

  @Override
  public void fill(Matrix a, double value) {
    double[] column = new double[a.rows()];
    Arrays.fill(column, value);
    for (int j = 0; j < a.cols(); j++) {
      HostBuffer.write(a, 0, j, column.length, column, 0);
    }
  }

  @Override
  public void add(Matrix a, double value) {
    for (int j = 0; j < a.cols(); j++) {
      for (int i = 0; i < a.rows(); i++) {
        HostBuffer.set(a, i, j, HostBuffer.get(a, i, j) + value);
      }
    }
  }

  @Override
  public void copy(Part part, Matrix from, Matrix to) {
    double[] column = new double[to.rows()];
    for (int j = 0; j < to.cols() && part.firstRow(j) < to.rows(); j++) {
      int first = part.firstRow(j);
      HostBuffer.read(from, first, j, to.rows() - first, column, 0);
      HostBuffer.write(to, first, j, to.rows() - first, column, 0);
    }
  }

  @Override
  public void assemble(
      LoadedKernel kernel, Matrix x, Matrix y, double floor, Part part, Matrix out) {
    new Assembly(kernel.function(), x, y, floor, part, out).run();
  }

  @Override
  public void gemm(Op opA, Op opB, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    Blas.gemm(opA, opB, alpha, a, b, beta, c);
  }

  @Override
  public void syrk(Op op, double alpha, Matrix a, double beta, Matrix c) {
    Blas.syrk(op, alpha, a, beta, c);
  }

  @Override
  public void trsm(Side side, Op op, double alpha, Matrix l, Matrix b) {
    Blas.trsm(side, op, alpha, l, b);
  }

  @Override
  public void potrf(Matrix a) {
    Triangles.factor(a);
  }

  @Override
  public void trtri(Matrix l) {
    Triangles.invert(this, l);
  }

  @Override
  public void addRowSquares(Part part, Matrix a, Matrix sums) {
    Sums.addRowSquares(part, a, sums);
  }

  @Override
  public void addColumnSquares(Part part, Matrix a, Matrix sums) {
    Sums.addColumnSquares(part, a, sums);
  }

  @Override
  public void spectralSums(Matrix nodes, Matrix x, Matrix out) {
    Sums.spectral(nodes, x, out);
  }

  @Override
  public int lanes() {
    return threads;
  }

  @Override
  public void inLanes(int count, IntConsumer lane) {
    if (count == 1) {
      lane.accept(0);
    } else {
      Blas.singleThreaded(() -> Threads.inLanes(count, lane));
    }
  }

  @Override
  public void synchronize() {}

  @Override
  public void close() {}
}
