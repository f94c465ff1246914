package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.Cases;
import dev.leverage.testing.Checks;
import dev.leverage.testing.OnBackend;
import dev.leverage.testing.Plain;
import dev.leverage.testing.Precise;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bounds hold with rounding included, against closed forms and 31 digits. */
class RoundingBoundsTest extends OnBackend {
  /** Returns the scores, or null where the call owns up that it cannot bound them. */
  private Scores check(
      Points points, Kernel kernel, double lambda, double tolerance, double[] truth) {
    Scores scores;
    try {
      scores = engine.scores(points, kernel, lambda, Method.tolerance(tolerance));
    } catch (ToleranceException e) {
      assertTrue(e.reached() > tolerance);
      return null;
    } catch (IllegalArgumentException e) {
      assertTrue(e.getMessage().contains("too small for these points"), e::getMessage);
      return null;
    }
    double[] lower = scores.lowerBounds();
    double[] upper = scores.upperBounds();
    for (int i = 0; i < truth.length; i++) {
      assertTrue(
          lower[i] <= truth[i]
              && truth[i] <= upper[i]
              && upper[i] - lower[i] <= tolerance * lower[i],
          "lambda %s, row %s: %s, %s, %s; %s"
              .formatted(lambda, i, lower[i], truth[i], upper[i], scores.provenance()));
    }
    return scores;
  }

  @ParameterizedTest
  @CsvSource({"1e-12, 1, 1e-12", "1, 1e15, 1e3", "1, 1e15, 1"})
  void twoRowsOfVeryDifferentWeight(double light, double heavy, double lambda) {
    double total = light + heavy + lambda;
    double[] truth = {light / total, heavy / total};
    Kernel kernel = Kernel.laplace(1);
    assertTrue(check(Cases.same(2).withWeights(light, heavy), kernel, lambda, 1e-6, truth) != null);
    for (double tolerance : new double[] {1e-6, 0.5}) {
      check(Cases.nearlySame(2).withWeights(light, heavy), kernel, lambda, tolerance, truth);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-3, 1e-6, 3e-9})
  @Tag("heavy")
  void manyCopiesOfOneRow(double lambda) {
    double[] truth = new double[1000];
    Arrays.fill(truth, 1 / (1000 * (1 + lambda)));
    assertTrue(check(Cases.same(1000), Kernel.laplace(1), lambda, 1e-6, truth) != null);
    assertTrue(check(Cases.nearlySame(1000), Kernel.laplace(1), lambda, 1e-2, truth) != null);
    Scores dense =
        Checks.assertDense(engine.scores(Cases.nearlySame(1000), Kernel.laplace(1), lambda));
    assertClose(truth, dense.values(), dense.estimatedError());
  }

  @Test
  @Tag("heavy")
  void weightsAndLambdaOverFifteenOrdersOfMagnitude() {
    int exact = 0;
    int byLandmarks = 0;
    for (int seed = 0; seed < 400; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      boolean large = seed % 10 == 0;
      int n = large ? 220 : random.nextInt(2, 40);
      int d = random.nextInt(1, 4);
      double spread = Math.pow(10, random.nextDouble(large ? -2 : -4, large ? 0 : 1));
      double[][] x = Plain.matrix(n, d, (i, c) -> spread * random.nextGaussian());
      for (int k = random.nextInt(n / 2); k > 0; k--) {
        int twin = random.nextInt(n);
        x[twin] = x[random.nextInt(n)].clone();
        x[twin][0] += random.nextInt(2) * Math.pow(10, random.nextDouble(-14, -2));
      }
      double orders = random.nextInt(4) * 5;
      double[] weights = random.doubles(n).map(u -> Math.pow(10, -orders * u)).toArray();
      double lambda = Math.pow(10, random.nextDouble(-13, 2));
      boolean gaussian = large || random.nextBoolean();
      Scores scores =
          check(
              Points.of(x).withWeights(weights),
              gaussian ? Kernel.gaussian(1) : Kernel.laplace(1),
              lambda,
              Math.pow(10, random.nextDouble(-7, 0)),
              Precise.scores(gaussian, x, weights, lambda));
      exact += scores != null && scores.landmarks() == 0 ? 1 : 0;
      byLandmarks += scores != null && scores.landmarks() > 0 ? 1 : 0;
    }
    assertTrue(exact > 250 && byLandmarks > 10, exact + " exact, " + byLandmarks + " by landmarks");
  }

  @Test
  void theDefaultPathLeavesOutWhatItCannotBound() {
    Tuning path = engine.tune(Cases.nearlySame(20), Kernel.laplace(1), Method.tolerance(1e-9));
    assertTrue(path.lambdas().length > 2 && path.lambdas()[0] > 1e-8);
    assertTrue(path.provenance().warnings().toString().contains("the path starts at"));
  }
}
