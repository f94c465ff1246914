package dev.leverage.internal.backend.cpu;

import dev.leverage.internal.backend.Limits;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Part;

/** The reductions of the CPU back end. Each sum has one owner, so results repeat bit for bit. */
final class Sums {
  private static final int STRIP = 512;

  private Sums() {}

  static void addRowSquares(Part part, Matrix a, Matrix sums) {
    Threads.forEach(
        Limits.ceilDiv(a.rows(), STRIP),
        a.size(),
        task -> {
          int top = task * STRIP;
          int height = Math.min(STRIP, a.rows() - top);
          double[] total = new double[height];
          double[] column = new double[height];
          HostBuffer.read(sums, top, 0, height, total, 0);
          for (int j = 0; j < a.cols() && part.firstRow(j) < top + height; j++) {
            int skip = Math.max(0, part.firstRow(j) - top);
            HostBuffer.read(a, top + skip, j, height - skip, column, skip);
            addSquares(column, total, skip, height);
          }
          HostBuffer.write(sums, top, 0, height, total, 0);
        });
  }

  private static void addSquares(double[] values, double[] total, int from, int to) {
    for (int i = from; i < to; i++) {
      total[i] += values[i] * values[i];
    }
  }

  static void addColumnSquares(Part part, Matrix a, Matrix sums) {
    Threads.forEach(
        Limits.ceilDiv(a.cols(), STRIP),
        a.size(),
        task -> {
          double[] column = new double[a.rows()];
          for (int j = task * STRIP; j < Math.min(a.cols(), (task + 1) * STRIP); j++) {
            int count = a.rows() - part.firstRow(j);
            if (count > 0) {
              HostBuffer.read(a, part.firstRow(j), j, count, column, 0);
              HostBuffer.set(sums, j, 0, HostBuffer.get(sums, j, 0) + sumOfSquares(column, count));
            }
          }
        });
  }

  private static double sumOfSquares(double[] v, int count) {
    double a = 0;
    double b = 0;
    double c = 0;
    double d = 0;
    int i = 0;
    for (; i + 3 < count; i += 4) {
      a += v[i] * v[i];
      b += v[i + 1] * v[i + 1];
      c += v[i + 2] * v[i + 2];
      d += v[i + 3] * v[i + 3];
    }
    for (; i < count; i++) {
      a += v[i] * v[i];
    }
    return a + b + (c + d);
  }

  static void spectral(Matrix nodes, Matrix x, Matrix out) {
    int m = nodes.rows();
    double[][] rule = new double[3][m];
    for (int c = 0; c < 3; c++) {
      HostBuffer.read(nodes, 0, c, m, rule[c], 0);
    }
    Threads.forEach(
        Limits.ceilDiv(x.rows(), STRIP),
        (long) x.rows() * m,
        task -> {
          int top = task * STRIP;
          int height = Math.min(STRIP, x.rows() - top);
          double[] xs = new double[height];
          double[] first = new double[height];
          double[] second = new double[height];
          HostBuffer.read(x, top, 0, height, xs, 0);
          for (int j = 0; j < m; j++) {
            addNode(rule[0][j], rule[1][j], rule[2][j], xs, first, second);
          }
          HostBuffer.write(out, top, 0, height, first, 0);
          HostBuffer.write(out, top, 1, height, second, 0);
        });
  }

  private static void addNode(
      double t, double w0, double w1, double[] x, double[] first, double[] second) {
    for (int i = 0; i < x.length; i++) {
      double share = 1 / (1 + x[i] * t);
      first[i] += w0 * share;
      second[i] += w1 * share;
    }
  }
}
