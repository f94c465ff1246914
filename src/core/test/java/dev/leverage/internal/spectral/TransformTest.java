package dev.leverage.internal.spectral;

import static dev.leverage.internal.spectral.Spectra.GAUSSIAN;
import static dev.leverage.internal.spectral.Spectra.matern;
import static dev.leverage.internal.spectral.Spectra.refuses;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.internal.kernel.Matern;
import dev.leverage.internal.kernel.OctaveTable;
import dev.leverage.testing.Reference;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

class TransformTest {
  @Test
  void powerLawMatchesTheReference() {
    for (double[] row : Reference.table("q0")) {
      SpectralModel.Asymptote law = matern(row[0], row[1], row[2]).powerLaw().orElseThrow();
      assertEquals(Math.log(row[3]), law.logQ0(), 1e-13);
      assertEquals(row[2] / (2 * row[0] + row[2]), law.exponent(), 1e-15);
    }
    assertTrue(matern(GAUSSIAN, 1, 1).powerLaw().isEmpty());
    refuses("nu must", () -> matern(0.01, 1, 1));
    refuses("dimension", () -> matern(1, 1, 10_001));
    refuses("length scale", () -> matern(1, 0, 1));
  }

  @Test
  void laplaceHasItsClosedForms() {
    // 1 / (1 + w^2) is half the spectrum of Laplace with l = 1.
    SpectralModel half = SpectralModel.polynomial("1", "w1^2", 1, 0);
    assertEquals(Math.exp(-Math.sqrt(11)), half.minimiser(0.1, new double[] {1})[0], 1e-13);
    for (double lambda : new double[] {1e-12, 1e-3, 1e3}) {
      SpectralModel model = matern(0.5, 2, 1);
      double rate = Math.sqrt(1 + 4 / lambda) / 2;
      double[] z = {0, 1e-9, 0.1, 1, 7, 100};
      double[] f = model.minimiser(lambda, Arrays.stream(z).map(x -> x / rate).toArray());
      assertArrayEquals(Arrays.stream(z).map(x -> Math.exp(-x)).toArray(), f, 1e-13);
      for (double x : new double[] {0, 0.5, 10}) {
        double exact = Math.exp(-2 * x) / rate / lambda / Math.sqrt(lambda * lambda + 4 * lambda);
        assertEquals(1, model.tailRatio(lambda, x / rate) / exact, 1e-6);
      }
      refuses("tail ratio cannot", () -> model.tailRatio(lambda, 40 / rate));
      refuses("cannot be computed", () -> model.minimiser(lambda, new double[] {1e9}));
    }
  }

  @Test
  void minimiserAndTailMatchTheReference() {
    for (double[] row : Reference.table("minimiser")) {
      double f = matern(row[0], 1, row[1]).minimiser(row[2], new double[] {row[3]})[0];
      assertEquals(row[4], f, 1e-12, Arrays.toString(row));
    }
    for (double[] row : Reference.table("tail-ratio")) {
      assertEquals(
          1, matern(row[0], 1, row[1]).tailRatio(row[2], 0) / row[3], 1e-6, Arrays.toString(row));
    }
  }

  @Test
  void minimiserTendsToTheKernelInAnyDimension() {
    double[] x = {0.01, 0.5, 1, 3, 6};
    for (int d : new int[] {2, 3, 4, 41, 200, 500}) {
      double[] laplace =
          matern(0.5, 0.1, d).minimiser(1e300, Arrays.stream(x).map(r -> r / 10).toArray());
      assertArrayEquals(
          Arrays.stream(x).map(r -> Math.exp(-r)).toArray(), laplace, 1e-11, "d " + d);
      assertArrayEquals(
          Arrays.stream(x).map(r -> Math.exp(-r * r / 2)).toArray(),
          matern(GAUSSIAN, 1, d).minimiser(1e300, x),
          1e-11,
          "d " + d);
    }
  }

  private static void checkKernel(String r, String q, double gamma, DoubleUnaryOperator exact) {
    double[] table = SpectralModel.polynomial(r, q, gamma, 1).profile().table();
    double[] x =
        new SplittableRandom(1)
            .doubles(3000, -9, 3)
            .map(t -> Math.pow(10, t < -7 ? 5 * t + 28 : t))
            .toArray();
    double[] v = Arrays.stream(x).map(t -> t * t).toArray();
    OctaveTable.evaluate(table, v, v.length);
    for (int i = 0; i < x.length; i++) {
      assertEquals(
          exact.applyAsDouble(x[i]),
          Double.isInfinite(v[i]) ? 0 : 1 - v[i],
          2e-13,
          q + ", " + gamma + " at " + x[i]);
    }
  }

  @Test
  void tabulatesMaternAndSobolevKernels() {
    for (double nu : new double[] {0.05, 0.5, 0.95, 1, 2.5, 150}) {
      var matern = new Matern(nu);
      checkKernel("1", 0.5 / nu + "*w1^2", nu + 0.5, x -> Math.exp(-matern.exponent(x * x)));
    }
    double c = Math.sqrt(0.5);
    checkKernel("1", "w1^4", 1, x -> Math.exp(-c * x) * (Math.cos(c * x) + Math.sin(c * x)));
    checkKernel("4 + 5*w1^2", "w1^4", 1, x -> 2 * Math.exp(-x) - Math.exp(-2 * x));
    refuses(
        "only in one dimension",
        () -> SpectralModel.polynomial("1", "w1^2 + w2^2", 2, 0).profile());
    refuses("odd powers", () -> SpectralModel.polynomial("1 + (w1 - 1)^2", "w1^4", 1, 0).profile());
    refuses(
        "cannot be tabulated",
        () -> SpectralModel.polynomial("1 + 1e6*w1^2", "w1^4", 1, 0).profile());
  }
}
