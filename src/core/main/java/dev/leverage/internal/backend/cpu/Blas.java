package dev.leverage.internal.backend.cpu;

import static dev.leverage.internal.backend.cpu.HostBuffer.pointer;

import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.NativeJars;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Side;
import java.util.List;
import java.util.concurrent.locks.StampedLock;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas_nolapack;
import org.bytedeco.openblas.presets.openblas_nolapack.SetNumThreads;

/**
 * The four BLAS calls that do all the arithmetic. The binding without LAPACK is used because the
 * full one has 14,000 methods and loads slowly.
 */
final class Blas {
  private static final int COLUMN_MAJOR = openblas_nolapack.CblasColMajor;
  private static final int LOWER = openblas_nolapack.CblasLower;

  /** The number of threads belongs to the process, so it changes only while no call runs. */
  private static final StampedLock CALLS = new StampedLock();

  private static int threads;
  private static int singleThreadedUsers;

  private Blas() {}

  /** Loads OpenBLAS, and returns the number of its threads. */
  static synchronized int threads() {
    if (threads == 0) {
      NativeJars.unpackJavaCpp(openblas_nolapack.class);
      // The binding cannot ask OpenBLAS for its own count, which also ignores a container's quota.
      int count = allowedThreads();
      openblas_nolapack.blas_set_num_threads(count);
      threads = count;
    }
    return threads;
  }

  /** One for each core, or fewer where one of the variables that OpenBLAS reads says so. */
  private static int allowedThreads() {
    int cores = Runtime.getRuntime().availableProcessors();
    for (String name : List.of("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")) {
      String value = System.getenv(name);
      if (value != null && value.matches("[1-9]\\d{0,8}")) {
        return Math.min(cores, Integer.parseInt(value));
      }
    }
    return cores;
  }

  /** Runs work that brings its own threads, with one thread for each BLAS call. */
  static void singleThreaded(Runnable work) {
    countUsers(1);
    try {
      work.run();
    } finally {
      countUsers(-1);
    }
  }

  private static synchronized void countUsers(int change) {
    singleThreadedUsers += change;
    long stamp = CALLS.writeLock();
    try {
      ThreadCount.SET.call(singleThreadedUsers > 0 ? 1 : threads);
    } finally {
      CALLS.unlockWrite(stamp);
    }
  }

  static void call(Runnable routine) {
    long stamp = CALLS.readLock();
    try {
      routine.run();
    } finally {
      CALLS.unlockRead(stamp);
    }
  }

  static void gemm(Op opA, Op opB, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    call(
        () ->
            openblas_nolapack.cblas_dgemm(
                COLUMN_MAJOR,
                code(opA),
                code(opB),
                c.rows(),
                c.cols(),
                opA.cols(a),
                alpha,
                pointer(a),
                a.ld(),
                pointer(b),
                b.ld(),
                beta,
                pointer(c),
                c.ld()));
  }

  static void syrk(Op op, double alpha, Matrix a, double beta, Matrix c) {
    call(
        () ->
            openblas_nolapack.cblas_dsyrk(
                COLUMN_MAJOR,
                LOWER,
                code(op),
                c.rows(),
                op.cols(a),
                alpha,
                pointer(a),
                a.ld(),
                beta,
                pointer(c),
                c.ld()));
  }

  static void trsm(Side side, Op op, double alpha, Matrix l, Matrix b) {
    int from = side == Side.LEFT ? openblas_nolapack.CblasLeft : openblas_nolapack.CblasRight;
    call(
        () ->
            openblas_nolapack.cblas_dtrsm(
                COLUMN_MAJOR,
                from,
                LOWER,
                code(op),
                openblas_nolapack.CblasNonUnit,
                b.rows(),
                b.cols(),
                alpha,
                pointer(l),
                l.ld(),
                pointer(b),
                b.ld()));
  }

  /** b = l b. */
  static void trmm(Matrix l, Matrix b) {
    call(
        () ->
            openblas_nolapack.cblas_dtrmm(
                COLUMN_MAJOR,
                openblas_nolapack.CblasLeft,
                LOWER,
                code(Op.N),
                openblas_nolapack.CblasNonUnit,
                b.rows(),
                b.cols(),
                1,
                pointer(l),
                l.ld(),
                pointer(b),
                b.ld()));
  }

  private static int code(Op op) {
    return op == Op.N ? openblas_nolapack.CblasNoTrans : openblas_nolapack.CblasTrans;
  }

  /** The binding's own setter searches for the library anew each time, which takes milliseconds. */
  private static final class ThreadCount extends SetNumThreads {
    static final SetNumThreads SET =
        new ThreadCount().put(Loader.addressof("openblas_set_num_threads"));
  }
}
