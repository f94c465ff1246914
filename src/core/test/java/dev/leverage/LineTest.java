package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertDense;
import static dev.leverage.testing.Checks.assertNoted;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import dev.leverage.testing.Reference;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Kalman smoother against the dense solver, closed forms and high precision. */
class LineTest extends OnBackend {
  @ParameterizedTest
  @ValueSource(doubles = {0.5, 1.5, 2.5})
  void agreesWithTheDenseSolver(double nu) {
    SplittableRandom random = new SplittableRandom(1);
    for (int n : new int[] {1, 2, 3, 40}) {
      // Gaps from far below the length scale to far above it, in no order, and one row twice.
      double[] x = random.doubles(n, -9, 3).map(e -> Math.pow(10, e)).toArray();
      x[n / 3] = x[0];
      double[] weights = random.doubles(n, -5, 0).map(e -> Math.pow(10, e)).toArray();
      double[] z = {-1e4, -3, 1e-5, x[0], x[n - 1], 0.7, 20, 1e3, 1e300};
      Points line = Points.onLine(x).withWeights(weights);
      Points plane = Cases.inPlane(x).withWeights(weights);
      Kernel kernel = Kernel.matern(nu, 0.8);
      Scores scores = engine.scores(line, kernel, 1e-3);
      assertNoted(scores.provenance(), "on a line");
      assertClose(engine.scores(plane, kernel, 1e-3).values(), scores.values(), 1e-10);
      try (Fit smoother = engine.fit(line, kernel, 1e-3);
          Fit dense = engine.fit(plane, kernel, 1e-3)) {
        assertClose(
            dense.leverage(Cases.inPlane(z)).values(),
            smoother.leverage(Points.onLine(z)).values(),
            1e-10);
        assertArrayEquals(
            dense.minimizer(new double[] {0.5, 0}, Cases.inPlane(z)),
            smoother.minimizer(new double[] {0.5}, Points.onLine(z)),
            1e-10);
      }
    }
  }

  @Test
  void matchesHighPrecisionWhereTheDenseSolverLosesDigits() {

    Points points =
        Points.onLine(IntStream.range(0, 60).mapToDouble(i -> Math.pow(i / 64.0, 4)).toArray());
    for (double[] row : Reference.table("line")) {
      Scores scores = engine.scores(points, Kernel.matern(row[0], 1), row[1]);
      assertClose(row[3], scores.get((int) row[2] - 1), Math.min(1e-12, scores.estimatedError()));
    }
  }

  @Test
  void densityKeepsItsDigitsInTheTails() {
    double[] x = Cases.normal(1, 200, 1)[0];
    Points z = Points.onLine(-30, -2, 0, 0.3, 9, 40);
    // Only a kernel of the closed form is taken for a Markov process.
    try (Fit smoother = engine.fit(Points.onLine(x), Kernel.matern(1.5, 1), 0.01);
        Fit dense = engine.fit(Points.onLine(x), Kernel.matern(1.5 + 1e-12, 1), 0.01)) {
      assertNoted(smoother.density(z).provenance(), "on a line");
      assertDense(dense.density(z).provenance());
      assertClose(dense.density(z).values(), smoother.density(z).values(), 1e-8);
    }
  }

  @Test
  @Tag("heavy")
  void aToleranceThatTheSmootherCannotPromiseGoesToTheDenseSolver() {
    Points line = Points.of(Cases.normal(400, 1, 1));
    Scores scores = engine.scores(line, Kernel.laplace(1), 0.1, Method.tolerance(2e-12));
    assertNoted(scores.provenance(), "again by the dense method");
    assertClose(engine.scores(line, Kernel.laplace(1), 0.1).values(), scores.values(), 2e-12);
  }

  @Test
  void aLongChainIsExactByDefault() {
    double[] x = Cases.chain(200_000);
    Cases.checkChain(
        x,
        engine.scores(Points.onLine(x), Kernel.laplace(1), 1.0 / x.length, Method.automatic()),
        1e-13);
  }
}
