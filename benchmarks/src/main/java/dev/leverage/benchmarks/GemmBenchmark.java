package dev.leverage.benchmarks;

import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Dense;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Op;
import dev.leverage.internal.backend.Precision;
import dev.leverage.internal.backend.opencl.OpenClProvider;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Our OpenCL gemm and CLBlast's, on one device and the same packed matrices, once they agree. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup first
public class GemmBenchmark extends Suite {
  @Param("0")
  public int device;

  @Param({"256", "1024"})
  public int n;

  @Param({"NN", "NT", "TN", "TT"})
  public String transposes = "";

  private Op opA;
  private Op opB;
  private Backend backend;
  private Matrix a;
  private Matrix b;
  private Matrix c;
  private ClBlast peer;

  @Setup
  public void open() {
    opA = Op.valueOf(transposes.substring(0, 1));
    opB = Op.valueOf(transposes.substring(1));
    SplittableRandom random = new SplittableRandom(1);
    double[] left = random.doubles((long) n * n, -1, 1).toArray();
    double[] right = random.doubles((long) n * n, -1, 1).toArray();
    backend = new OpenClProvider().open(device);
    a = upload(left);
    b = upload(right);
    c = upload(new double[n * n]);
    peer = new ClBlast(device, n, left, right);
    leverage();
    clblast();
    double[] ours = Dense.download(backend, c);
    double[] theirs = peer.product();
    for (int e = 0; e < ours.length; e++) {
      if (!(Math.abs(ours[e] - theirs[e]) <= 1e-14 * n)) {
        throw new IllegalStateException("the products differ at entry " + e);
      }
    }
  }

  private Matrix upload(double[] values) {
    Matrix matrix = new Matrix(backend.allocate(values.length, Precision.FLOAT64), 0, n, n, n);
    backend.upload(values, 0, matrix);
    return matrix;
  }

  @Benchmark
  public void leverage() {
    backend.gemm(opA, opB, 1, a, b, 0, c);
    backend.synchronize();
  }

  @Benchmark
  public void clblast() {
    peer.multiply(opA, opB);
  }

  @TearDown
  public void close() {
    peer.close();
    List.of(a, b, c).forEach(matrix -> matrix.buffer().close());
    backend.close();
  }
}
