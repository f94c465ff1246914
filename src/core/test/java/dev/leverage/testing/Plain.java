package dev.leverage.testing;

import dev.leverage.Kernel;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** The oracle: linear algebra and kernels as plain loops over rows. */
public final class Plain {
  private Plain() {}

  public static double[][] matrix(int rows, int cols, DoubleBinaryOperator entry) {
    double[][] a = new double[rows][cols];
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < cols; j++) {
        a[i][j] = entry.applyAsDouble(i, j);
      }
    }
    return a;
  }

  public static double[][] transpose(double[][] a) {
    return matrix(a[0].length, a.length, (i, j) -> a[(int) j][(int) i]);
  }

  public static double[][] times(double[][] a, double[][] b) {
    double[][] c = new double[a.length][b[0].length];
    for (int i = 0; i < a.length; i++) {
      for (int k = 0; k < b.length; k++) {
        for (int j = 0; j < b[0].length; j++) {
          c[i][j] += a[i][k] * b[k][j];
        }
      }
    }
    return c;
  }

  /** The inverse of a positive definite matrix, by Gauss-Jordan elimination. */
  public static double[][] inverse(double[][] matrix) {
    int n = matrix.length;
    double[][] a = transpose(matrix);
    for (int k = 0; k < n; k++) {
      double pivot = a[k][k];
      a[k][k] = 1;
      for (int j = 0; j < n; j++) {
        a[k][j] /= pivot;
      }
      for (int i = 0; i < n; i++) {
        if (i != k) {
          double multiplier = a[i][k];
          a[i][k] = 0;
          for (int j = 0; j < n; j++) {
            a[i][j] -= multiplier * a[k][j];
          }
        }
      }
    }
    return a;
  }

  /** A Matérn kernel with a closed form: nu is 1/2, 3/2, 5/2, 7/2 or infinity. */
  public static double kernel(double nu, double[] scales, double[] x, double[] y) {
    double s = 0;
    for (int c = 0; c < x.length; c++) {
      s += Math.pow((x[c] - y[c]) / scales[c % scales.length], 2);
    }
    if (Double.isInfinite(nu)) {
      return Math.exp(-s / 2);
    }
    double t = Math.sqrt(2 * nu * s);
    double[] p = {1, 1 + t, 1 + t + t * t / 3, 1 + t + 0.4 * t * t + t * t * t / 15};
    return p[(int) nu] * Math.exp(-t);
  }

  public static double[][] gram(Kernel kernel, double[][] x, double[][] y) {
    return matrix(
        x.length,
        y.length,
        (i, j) -> kernel(kernel.nu(), kernel.lengthScales(), x[(int) i], y[(int) j]));
  }

  /** (K + diag(lambda / w))^-1. */
  public static double[][] resolvent(Kernel kernel, double[][] x, double[] weights, double lambda) {
    double[][] a = gram(kernel, x, x);
    for (int i = 0; i < x.length; i++) {
      a[i][i] += lambda / weights[i];
    }
    return inverse(a);
  }

  public static double[] scores(Kernel kernel, double[][] x, double[] weights, double lambda) {
    double[][] hat = times(gram(kernel, x, x), resolvent(kernel, x, weights, lambda));
    return IntStream.range(0, x.length).mapToDouble(i -> hat[i][i]).toArray();
  }
}
