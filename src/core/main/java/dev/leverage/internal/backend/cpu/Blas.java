package dev.leverage.internal.backend.cpu;

import static dev.leverage.internal.backend.cpu.HostBuffer.doubles;
import static dev.leverage.internal.backend.cpu.HostBuffer.floats;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dgemm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dsyrk;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrmm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrsm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_sgemm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_ssyrk;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_strmm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_strsm;

import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.NativeJars;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Precision;
import dev.leverage.internal.backend.Side;
import java.util.List;
import java.util.concurrent.locks.StampedLock;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas_nolapack;
import org.bytedeco.openblas.presets.openblas_nolapack.SetNumThreads;

/**
 * The four BLAS routines that do all the arithmetic, in either precision. The binding without
 * LAPACK is used because the full one has 14,000 methods and loads slowly.
 */
final class Blas {
  private static final int COLUMN_MAJOR = openblas_nolapack.CblasColMajor;
  private static final int LOWER = openblas_nolapack.CblasLower;
  private static final int NON_UNIT = openblas_nolapack.CblasNonUnit;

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
        () -> {
          if (c.precision() == Precision.FLOAT64) {
            cblas_dgemm(
                COLUMN_MAJOR,
                code(opA),
                code(opB),
                c.rows(),
                c.cols(),
                opA.cols(a),
                alpha,
                doubles(a),
                a.ld(),
                doubles(b),
                b.ld(),
                beta,
                doubles(c),
                c.ld());
          } else {
            cblas_sgemm(
                COLUMN_MAJOR,
                code(opA),
                code(opB),
                c.rows(),
                c.cols(),
                opA.cols(a),
                (float) alpha,
                floats(a),
                a.ld(),
                floats(b),
                b.ld(),
                (float) beta,
                floats(c),
                c.ld());
          }
        });
  }

  static void syrk(Op op, double alpha, Matrix a, double beta, Matrix c) {
    call(
        () -> {
          if (c.precision() == Precision.FLOAT64) {
            cblas_dsyrk(
                COLUMN_MAJOR,
                LOWER,
                code(op),
                c.rows(),
                op.cols(a),
                alpha,
                doubles(a),
                a.ld(),
                beta,
                doubles(c),
                c.ld());
          } else {
            cblas_ssyrk(
                COLUMN_MAJOR,
                LOWER,
                code(op),
                c.rows(),
                op.cols(a),
                (float) alpha,
                floats(a),
                a.ld(),
                (float) beta,
                floats(c),
                c.ld());
          }
        });
  }

  static void trsm(Side side, Op op, double alpha, Matrix l, Matrix b) {
    call(
        () -> {
          if (b.precision() == Precision.FLOAT64) {
            cblas_dtrsm(
                COLUMN_MAJOR,
                code(side),
                LOWER,
                code(op),
                NON_UNIT,
                b.rows(),
                b.cols(),
                alpha,
                doubles(l),
                l.ld(),
                doubles(b),
                b.ld());
          } else {
            cblas_strsm(
                COLUMN_MAJOR,
                code(side),
                LOWER,
                code(op),
                NON_UNIT,
                b.rows(),
                b.cols(),
                (float) alpha,
                floats(l),
                l.ld(),
                floats(b),
                b.ld());
          }
        });
  }

  static void trmm(Side side, double alpha, Matrix l, Matrix b) {
    call(
        () -> {
          if (b.precision() == Precision.FLOAT64) {
            cblas_dtrmm(
                COLUMN_MAJOR,
                code(side),
                LOWER,
                code(Op.N),
                NON_UNIT,
                b.rows(),
                b.cols(),
                alpha,
                doubles(l),
                l.ld(),
                doubles(b),
                b.ld());
          } else {
            cblas_strmm(
                COLUMN_MAJOR,
                code(side),
                LOWER,
                code(Op.N),
                NON_UNIT,
                b.rows(),
                b.cols(),
                (float) alpha,
                floats(l),
                l.ld(),
                floats(b),
                b.ld());
          }
        });
  }

  private static int code(Side side) {
    return side == Side.LEFT ? openblas_nolapack.CblasLeft : openblas_nolapack.CblasRight;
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
