package dev.leverage.internal.solver.linear;

import dev.leverage.internal.backend.cpu.Lapack;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The singular value decomposition of a tall design matrix, from a QR that streams over its rows.
 * The matrix A' A, which would square the condition number, is never formed.
 *
 * <p>Columns are scaled to unit length, so that the rank does not depend on their units. With an
 * intercept they are also centred, which keeps the digits of offset data.
 */
final class TallSvd {
  /** The most columns. The decomposition then takes about a gigabyte. */
  static final int MOST_COLUMNS = 4096;

  /** R's lm drops a column that is collinear to this tolerance. */
  private static final double R_TOLERANCE = 1e-7;

  private final PointSet points;
  private final int d;
  private final int width;
  private final int height;
  private final double[] centres;
  private final double[] norms;
  private final int rank;
  private final double roundingError;

  /** V D^-1, width x rank, which turns a row of the design into its row of U. */
  private final double[] whitener;

  /** U' y. */
  private final double[] projection;

  /** Decomposes the rows a_i (x_i, 1), with the ridge mu on all but the intercept. */
  TallSvd(Job job, PointSet points, boolean intercept, double mu, double @Nullable [] y) {
    this.points = points;
    d = points.dimension();
    if (d > MOST_COLUMNS) {
      throw new IllegalArgumentException(
          "the linear kernel takes up to " + MOST_COLUMNS + " columns, not " + d);
    }
    width = intercept ? d + 1 : d;
    height = Math.min(points.size(), Math.max(2 * width, 4096));
    centres = new double[d];
    norms = new double[width];
    Arrays.setAll(centres, c -> intercept ? points.weightedMean(points.column(c)) : 0);
    Arrays.setAll(
        norms, c -> c < d ? norm(points.column(c), Math.sqrt(mu)) : Math.sqrt(points.trace()));

    int cols = width + 1;
    int ld = cols + height;
    double[] stack = new double[ld * cols];
    for (int c = 0; c < d; c++) {
      stack[c + c * ld] = Math.sqrt(mu) / norms[c];
    }
    for (int first = 0; first < points.size(); first += height) {
      job.progress("decomposing", (double) first / points.size());
      int count = Math.min(height, points.size() - first);
      design(first, count, stack, cols, ld);
      for (int i = 0; i < count; i++) {
        stack[cols + i + width * ld] = y == null ? 0 : points.amplitude(first + i) * y[first + i];
      }
      Lapack.triangularise(stack, cols + count, cols, ld);
    }
    double[] u = new double[width * width];
    double[] vt = new double[width * width];
    double[] values = decompose(stack, ld, u, vt);

    // Rounding the data and the QR moves a singular value by about this much.
    double noise = 8 * Problem.EPSILON * (width + Math.sqrt(points.size()));
    rank = (int) Arrays.stream(values).filter(value -> value > noise).count();
    roundingError = rank == 0 ? 0 : noise / values[rank - 1];
    job.log().note("linear leverage of rank " + rank + " in " + width + " columns");
    if (rank > 0 && values[rank - 1] < R_TOLERANCE) {
      job.log()
          .warn(
              String.format(
                  Locale.ROOT,
                  "the columns are collinear to about %.0e of their size, and count as independent. R's lm would drop one below 1e-07",
                  values[rank - 1]));
    }
    if (rank == width && intercept && roundingError > 1e-12) {
      // Centring shrank offset columns, which the rank must see, but which need not cost digits.
      for (int c = 0; c < d; c++) {
        double[] column = Arrays.copyOfRange(stack, c * ld, c * ld + width);
        double length = Math.sqrt(Arrays.stream(column).map(r -> r * r).sum());
        norms[c] *= length;
        for (int k = 0; k < width; k++) {
          stack[k + c * ld] /= length;
        }
      }
      values = decompose(stack, ld, u, vt);
    }
    whitener = new double[width * rank];
    projection = new double[rank];
    for (int k = 0; k < rank; k++) {
      for (int c = 0; c < width; c++) {
        whitener[c + k * width] = vt[k + c * width] / values[k];
        projection[k] += u[c + k * width] * stack[c + width * ld];
      }
    }
  }

  /** The singular values and vectors of the triangle on top of the stack. */
  private double[] decompose(double[] stack, int ld, double[] u, double[] vt) {
    for (int c = 0; c < width; c++) {
      System.arraycopy(stack, c * ld, u, c * width, width);
    }
    return Lapack.svd(u, width, vt);
  }

  /** The hat values |U_i|^2. */
  HatDiagonal scores(Job job) {
    HatDiagonal hat = new HatDiagonal(points.size());
    double[] rows = new double[height * width];
    double[] u = new double[height * rank];
    for (int first = 0; first < points.size(); first += height) {
      job.progress("scoring", (double) first / points.size());
      int count = Math.min(height, points.size() - first);
      design(first, count, rows, 0, count);
      if (rank > 0) {
        Lapack.multiply(rows, whitener, u, count, width, rank);
      }
      double[] squares = new double[count];
      for (int k = 0; k < rank; k++) {
        for (int i = 0; i < count; i++) {
          squares[i] += u[i + k * count] * u[i + k * count];
        }
      }
      for (int i = 0; i < count; i++) {
        double rest = 1 - squares[i];
        hat.set(first + i, squares[i], rest > Math.min(roundingError, 1e-10) ? rest : 0);
      }
    }
    return hat;
  }

  /**
   * The least-squares coefficient of each column, and then with an intercept the value at the
   * centre.
   */
  double[] coefficients() {
    double[] beta = new double[width];
    for (int c = 0; c < width; c++) {
      for (int k = 0; k < rank; k++) {
        beta[c] += whitener[c + k * width] * projection[k] / norms[c];
      }
    }
    return beta;
  }

  /** The weighted mean of a column if there is an intercept, and otherwise 0. */
  double centre(int c) {
    return centres[c];
  }

  /** The relative error that rounding causes: its size, times the condition number. */
  double roundingError() {
    return roundingError;
  }

  private void design(int first, int count, double[] out, int offset, int ld) {
    for (int c = 0; c < width; c++) {
      for (int i = 0; i < count; i++) {
        double value = c < d ? points.column(c)[first + i] - centres[c] : 1;
        out[offset + i + c * ld] = points.amplitude(first + i) * value / norms[c];
      }
    }
  }

  /** The length of a weighted column with one more entry, before centring, or 1 for zeros. */
  private double norm(double[] column, double extra) {
    double unit = Math.max(extra, Arrays.stream(column).map(Math::abs).max().orElseThrow());
    if (unit == 0) {
      return 1;
    }
    double squares = Math.pow(extra / unit, 2);
    for (int i = 0; i < column.length; i++) {
      squares += Math.pow(points.amplitude(i) * column[i] / unit, 2);
    }
    return Math.min(Double.MAX_VALUE, unit * Math.sqrt(squares));
  }
}
