package dev.leverage.testing;

import java.util.Arrays;
import org.apache.commons.numbers.core.DD;

/** The oracle in double-double arithmetic, which has 31 digits. */
public final class Precise {
  private Precise() {}

  /** The scores for the Gaussian or else the Laplace kernel, with length scale 1. */
  public static double[] scores(boolean gaussian, double[][] x, double[] weights, double lambda) {
    int n = x.length;
    DD[][] l = new DD[n][n];
    DD[] left = new DD[n];
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        DD sum = kernel(gaussian, x[i], x[j]);
        for (int k = 0; k < j; k++) {
          sum = sum.subtract(l[i][k].multiply(l[j][k]));
        }
        left[i] = sum;
        l[i][j] = j < i ? sum.divide(l[j][j]) : sum.add(DD.fromQuotient(lambda, weights[i])).sqrt();
      }
    }
    double[] scores = new double[n];
    for (int i = 0; i < n; i++) {
      DD[] w = new DD[n];
      w[i] = l[i][i].reciprocal();
      DD tail = DD.ZERO;
      for (int j = i + 1; j < n; j++) {
        DD sum = DD.ZERO;
        for (int k = i; k < j; k++) {
          sum = sum.subtract(l[j][k].multiply(w[k]));
        }
        w[j] = sum.divide(l[j][j]);
        tail = tail.add(w[j].square());
      }
      DD noise = DD.fromQuotient(lambda, weights[i]);
      scores[i] = left[i].multiply(w[i].square()).subtract(noise.multiply(tail)).doubleValue();
    }
    return scores;
  }

  private static DD kernel(boolean gaussian, double[] x, double[] y) {
    if (Arrays.equals(x, y)) {
      return DD.ONE;
    }
    DD squares = DD.ZERO;
    for (int c = 0; c < x.length; c++) {
      squares = squares.add(DD.ofDifference(x[c], y[c]).square());
    }
    return expMinus(gaussian ? squares.divide(2) : squares.sqrt());
  }

  private static DD expMinus(DD x) {
    int halvings = Math.max(0, Math.getExponent(x.hi()) + 1);
    DD small = x.scalb(-halvings).negate();
    DD sum = DD.ONE;
    for (int k = 32; k > 0; k--) {
      sum = DD.ONE.add(sum.multiply(small).divide(k));
    }
    for (int k = 0; k < halvings; k++) {
      sum = sum.square();
    }
    return sum;
  }
}
