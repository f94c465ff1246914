package dev.leverage;

import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import dev.leverage.testing.TestBackend;
import dev.leverage.testing.Watched;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Guaranteed bounds, against exact scores. */
class ToleranceTest extends OnBackend {
  /** Checks the bounds, and returns the scores. */
  private Scores check(Points points, Kernel kernel, double lambda, double tolerance, long seed) {
    double[] exact = engine.scores(points, kernel, lambda).values();
    Scores scores =
        engine.scores(points, kernel, lambda, Method.tolerance(tolerance).withSeed(seed));
    double[] lower = scores.lowerBounds();
    double[] upper = scores.upperBounds();
    for (int i = 0; i < exact.length; i++) {
      String where =
          "seed " + seed + ", row " + i + ": " + lower[i] + ", " + exact[i] + ", " + upper[i];
      assertTrue(lower[i] <= exact[i] && exact[i] <= upper[i], where);
      assertTrue(lower[i] <= scores.get(i) && scores.get(i) <= upper[i], where);
      assertTrue(upper[i] - lower[i] <= tolerance * lower[i], where);
    }
    return scores;
  }

  @Test
  void landmarksCloseTheBoundsOfASmoothKernel() {
    assertTrue(
        check(Points.of(Cases.normal(160, 1, 1)), Kernel.gaussian(1), 1e-2, 1e-5, 0).landmarks()
            > 0);
  }

  @Test
  @Tag("heavy")
  void boundsHoldWithDuplicatesOutliersAndWeights() {
    int byLandmarks = 0;
    for (int seed = 0; seed < 80; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int n = random.nextInt(200, 500);
      double[][] x = Cases.normal(n, random.nextInt(1, 4), seed);
      for (int k = random.nextInt(n); k > 0; k--) {
        x[random.nextInt(n)] = x[random.nextInt(n)].clone();
      }
      for (int k = random.nextInt(6); k > 0; k--) {
        x[random.nextInt(n)][0] += Math.pow(10, random.nextDouble(-9, 9));
      }
      Points points = Points.of(x);
      if (random.nextBoolean()) {
        points =
            points.withWeights(
                random.doubles(n).map(u -> u < 0.05 ? 0 : Math.pow(u, 4) / n).toArray());
      }
      double nu = new double[] {2.5, 6, 30, Double.POSITIVE_INFINITY}[random.nextInt(4)];
      Kernel kernel = Kernel.matern(nu, random.nextDouble(1, 8));
      Scores scores =
          check(
              points,
              kernel,
              Math.pow(10, random.nextDouble(-5, 2)),
              Math.pow(10, random.nextDouble(-5, 0)),
              seed);
      byLandmarks += scores.landmarks() > 0 ? 1 : 0;
    }
    assertTrue(byLandmarks >= 30, "only " + byLandmarks + " cases were bounded by landmarks");
  }

  @Test
  void theExactMethodTakesOverWhereItIsCheaper() {
    Scores scores = check(Points.of(Cases.normal(40, 3, 1)), Kernel.laplace(1), 1e-3, 1e-8, 0);
    assertEquals(0, scores.landmarks());
    assertTrue(scores.provenance().notes().toString().contains("exact, which is cheaper"));
  }

  @Test
  void aToleranceBelowRoundingFailsWithWhatWasReached() {
    ToleranceException failure =
        assertThrows(
            ToleranceException.class,
            () -> engine.scores(Cases.T, Kernel.laplace(1), 0.1, Method.tolerance(1e-18)));
    assertTrue(failure.reached() > 1e-18 && failure.reached() < 1e-13, failure::getMessage);
  }

  @Test
  @Tag("heavy")
  void aRoughKernelWithoutRoomForTheExactMethodFails() {
    Watched watched = new Watched(TestBackend.open()).withCapacity(150_000_000);
    try (Engine small = Engines.on(watched.backend())) {
      Points points = Points.of(Cases.normal(8000, 3, 1));
      ToleranceException failure =
          assertThrows(
              ToleranceException.class,
              () -> small.scores(points, Kernel.laplace(1), 1e-3, Method.tolerance(0.01)));
      assertTrue(failure.reached() > 0.01);
      assertTrue(failure.getMessage().contains("the approximate method"), failure::getMessage);
    }
  }

  @Test
  void misuseIsRefused() {
    assertRefused(() -> Method.tolerance(0), "positive");
    assertRefused(() -> Method.tolerance(Double.NaN), "positive");
    assertRefused(
        () -> engine.fit(Cases.T, Kernel.laplace(1), 0.1, Method.tolerance(0.1)), "scores only");
    assertThrows(
        IllegalStateException.class, engine.scores(Cases.T, Kernel.laplace(1), 0.1)::lowerBounds);
  }
}
