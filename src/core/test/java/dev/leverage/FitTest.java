package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertDense;
import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import dev.leverage.testing.Plain;
import dev.leverage.testing.Reference;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Leverage at new points, against references and plain loops. */
class FitTest extends OnBackend {
  private static final Kernel LAPLACE = Kernel.laplace(1);

  private double[] leverage(Points points, Kernel kernel, double lambda, Points queries) {
    try (Fit fit = engine.fit(points, kernel, lambda)) {
      Leverages leverages = fit.leverage(queries);
      assertDense(leverages.provenance());
      return leverages.values();
    }
  }

  @Test
  void matchesTheWeightedReference() {
    Points points = Reference.distinctPoints().withWeights(Reference.weights());
    for (double[] row : Reference.table("weighted-leverage")) {
      Points z = Points.of(new double[][] {{row[3], row[4], 0}});
      assertClose(row[5], leverage(points, Kernel.matern(row[0], row[1]), row[2], z)[0], 1e-9);
    }
  }

  @Test
  void isNTimesTheScoreAtTheSampleAndOneOverLambdaFarAway() {
    try (Fit fit = engine.fit(Cases.DENSE_T, LAPLACE, 0.1)) {
      assertClose(
          Arrays.stream(Cases.scoresOfT()).map(h -> 3 * h).toArray(),
          fit.leverage(Cases.DENSE_T).values(),
          1e-13);
      Leverages far = fit.leverage(Cases.inPlane(1000));
      assertArrayEquals(new double[] {10}, far.values());
      assertArrayEquals(new double[] {0.1}, far.christoffel());
      assertEquals(0, fit.leverage(Cases.inPlane()).values().length);
      assertEquals(0.1, fit.lambda());
    }
  }

  @Test
  void keepsTheDigitsThatAStoredInverseLoses() {
    Points points = Cases.inPlane(IntStream.range(0, 20).mapToDouble(i -> i / 19.0).toArray());
    assertClose(
        4.468408783, leverage(points, Kernel.gaussian(1), 1e-10, Cases.inPlane(0.5))[0], 1e-4);
  }

  @Test
  void tiledQueriesMatchPlainLoopsAndFreeTheirMemory() {
    double[][] x = Cases.normal(53, 3, 1);
    double[][] z = Cases.normal(1601, 3, 2); // more than one pass
    double[] weights = new SplittableRandom(3).doubles(x.length, 0.1, 3).toArray();
    Kernel kernel = Kernel.matern(2.5, 0.7, 1, 2);
    double[][] k = Plain.gram(kernel, z, x);
    double[][] solved = Plain.times(k, Plain.resolvent(kernel, x, weights, 0.3));
    double[] expected = new double[z.length];
    Arrays.setAll(
        expected,
        i ->
            (1 - IntStream.range(0, x.length).mapToDouble(j -> k[i][j] * solved[i][j]).sum())
                / 0.3);
    onTinyTiles(
        tiled -> {
          Fit leftOpen = tiled.fit(Points.of(x).withWeights(weights), kernel, 0.3);
          assertClose(expected, leftOpen.leverage(Points.of(z)).values(), 1e-11);
        });
  }

  @Test
  @Tag("heavy")
  void answersMillionsOfQueriesToTheLastRow() {
    double[] cycle = {0, 1, 3};
    double[] z = new double[4_200_000];
    Arrays.setAll(z, i -> cycle[i % 3]);
    double[] values = leverage(Cases.DENSE_T, LAPLACE, 0.1, Cases.inPlane(z));
    double[] scores = Cases.scoresOfT();
    assertEquals(
        z.length,
        IntStream.range(0, z.length)
            .filter(i -> Math.abs(values[i] - 3 * scores[i % 3]) < 1e-12)
            .count());
  }

  /**
   * The minimiser is 1 at z, and by its optimality sum_i w_i f(x_i) k(x_i, x) + λ f(x) = C k(z, x).
   */
  @Test
  void theMinimizerMeetsItsOptimalityCondition() {
    double[][] x = Cases.normal(30, 2, 4);
    double[] weights = new SplittableRandom(5).doubles(x.length, 0, 0.2).toArray();
    weights[7] = 0;
    double[][] at = Cases.normal(9, 2, 6);
    Kernel kernel = Kernel.matern(1.5, 0.8);
    try (Fit fit = engine.fit(Points.of(x).withWeights(weights), kernel, 0.01)) {
      double[] onPoints = fit.minimizer(at[0], Points.of(x));
      double[] f = fit.minimizer(at[0], Points.of(at));
      double christoffel = fit.leverage(Points.of(at)).christoffel()[0];
      assertEquals(1, f[0], 1e-13);
      double[][] k = Plain.gram(kernel, at, x);
      double[] toZ = Plain.gram(kernel, at, at)[0];
      for (int j = 0; j < at.length; j++) {
        double sum = 0.01 * f[j];
        for (int i = 0; i < x.length; i++) {
          sum += weights[i] * onPoints[i] * k[j][i];
        }
        assertEquals(christoffel * toZ[j], sum, 1e-13);
      }
    }
  }

  /** (1 + w^2)^-1 is the transform of exp(-|x|) / 2. */
  @Test
  void aPolynomialKernelKeepsItsVariance() {
    Points z = Points.onLine(0.3, 2, 50);
    assertClose(
        leverage(Cases.DENSE_T, LAPLACE, 0.2, Cases.inPlane(0.3, 2, 50)),
        leverage(Cases.T, Kernel.polynomial("1", "w1^2", 1), 0.1, z),
        1e-10);
  }

  @Test
  void refusesWhatItCannotAnswer() {
    Fit fit = engine.fit(Cases.T, LAPLACE, 0.1);
    assertRefused(() -> fit.leverage(Points.of(new double[1][2])), "2 coordinates", "have 1");
    assertRefused(() -> fit.minimizer(new double[] {Double.NaN}, Cases.T), "not a finite number");
    fit.close();
    fit.close();
    assertThrows(IllegalStateException.class, () -> fit.leverage(Cases.T));
    assertRefused(() -> engine.fit(Cases.T, Kernel.linear(), 0.1), "translation-invariant");
    assertRefused(() -> engine.fit(Cases.T, LAPLACE, 0), "lambda");
    assertRefused(
        () -> leverage(Cases.DENSE_T, LAPLACE, 1e-18, Cases.DENSE_T),
        "lambda = 1.0E-18 is too small");
    try (Fit approximate = engine.fit(Cases.T, LAPLACE, 0.1, Method.approximate(2))) {
      assertThrows(
          IllegalStateException.class, () -> approximate.minimizer(new double[1], Cases.T));
    }
  }
}
