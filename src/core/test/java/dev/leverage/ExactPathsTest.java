package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertDense;
import static dev.leverage.testing.Checks.assertNoted;
import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults that users met in similar tools, on every path to exact scores. */
class ExactPathsTest extends OnBackend {
  private static final Kernel LAPLACE = Kernel.laplace(1);
  private static final double THIRD = 1.0 / 3;

  enum Route {
    DENSE,
    LINE,
    MERGED,
    BATCH,
    MIXED
  }

  /** Dresses points of a line up so that they take this route and keep their scores. */
  private double[] scores(Route route, double[] x, double[] weights, Kernel kernel, double lambda) {
    int n = x.length;
    Points plane = Cases.inPlane(x).withWeights(weights);
    return switch (route) {
      case DENSE -> assertDense(engine.scores(plane, kernel, lambda)).values();
      case BATCH -> engine.scores(List.of(plane, plane, plane), kernel, lambda).get(1).values();
      case LINE ->
          noted(engine.scores(Points.onLine(x).withWeights(weights), kernel, lambda), "on a line");
      case MERGED -> {
        Points twice =
            Cases.inPlane(each(2 * n, i -> x[i / 2]))
                .withWeights(each(2 * n, i -> weights[i / 2] / 2));
        double[] halves = noted(engine.scores(twice, kernel, lambda), "repeated rows");
        yield each(n, i -> halves[2 * i] + halves[2 * i + 1]);
      }
      case MIXED -> {
        Points withFarRows =
            Cases.inPlane(each(n + 200, i -> i < n ? x[i] : -1e6 * i))
                .withWeights(each(n + 200, i -> weights[i < n ? i : 0]));
        yield Arrays.copyOf(
            noted(
                engine.scores(withFarRows, kernel, lambda, Method.exact().withMixedPrecision()),
                "in float64|mixed precision with"),
            n);
      }
    };
  }

  private void check(
      Route route, double[] expected, double tolerance, Kernel kernel, double lambda, double... x) {
    double[] weights = each(x.length, i -> 1.0 / x.length);
    assertClose(
        expected,
        scores(route, x, weights, kernel, lambda),
        Math.max(tolerance, route == Route.MIXED ? 1e-5 : 0));
  }

  private static double[] noted(Scores scores, String note) {
    assertNoted(scores.provenance(), note);
    return scores.values();
  }

  private static double[] each(int n, IntToDoubleFunction value) {
    return IntStream.range(0, n).mapToDouble(value).toArray();
  }

  @ParameterizedTest
  @EnumSource
  void offsetDataKeepsItsDigits(Route route) {
    check(route, Cases.scoresOfT(), 1e-14, LAPLACE, 0.1, 1.7e9, 1.7e9 + 1, 1.7e9 + 3);
    check(route, Cases.scoresOfT(), 1e-14, Kernel.laplace(3), 0.1, 1.7e9, 1.7e9 + 3, 1.7e9 + 9);
  }

  @ParameterizedTest
  @EnumSource
  void nearDuplicates(Route route) {
    double[] expected = {0.4347312057591622, 0.4347312057580174, 0.7690488819150100};
    check(route, expected, 1e-14, Kernel.matern(1.5, 1), 0.1, 1000.3, 1000.300000001, 1003.3);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "LINE")
  void noJitter(Route route) {
    check(route, new double[] {0.98076923, 0.98076923}, 1e-6, Kernel.gaussian(1), 1e-10, 0, 1e-4);
  }

  @ParameterizedTest
  @EnumSource
  void noCancellationAtLargeLambda(Route route) {
    check(route, each(3, i -> 3.333333333333333e-18), 1e-14, LAPLACE, 1e17, 0, 1, 3);
    check(route, each(3, i -> 3.333333333333333e-13), 1e-11, LAPLACE, 1e12, 0, 1, 3);
  }

  @ParameterizedTest
  @EnumSource
  void singularToWorkingPrecisionIsRightOrRefused(Route route) {
    double[] x = {0, 1e-200, 2e-200, 3e-200};
    check(route, each(4, i -> 0.25), 1e-3, LAPLACE, 1e-12, x);
    try {
      check(route, each(4, i -> 0.25), 1e-3, LAPLACE, 1e-20, x);
    } catch (IllegalArgumentException e) {
      assertTrue(e.getMessage().contains("lambda = 1.0E-20 is too small"), e::getMessage);
    }
    assertRefused(() -> check(route, x, 0, LAPLACE, 0, x), "lambda");
    assertRefused(() -> check(route, x, 0, LAPLACE, -1, x), "lambda");
    check(route, Cases.scoresOfT(), 1e-14, LAPLACE, 0.1, 0, 1, 3); // nothing stale is left
  }

  @ParameterizedTest
  @EnumSource
  void weightsOfZeroAndNearlyZero(Route route) {
    double[] t = Cases.scoresOfT();
    for (double tiny : new double[] {0, 1e-250}) {
      double[] weights = {THIRD, tiny, THIRD, THIRD};
      assertClose(
          new double[] {t[0], 10 * tiny, t[1], t[2]},
          scores(route, new double[] {0, 1000, 1, 3}, weights, LAPLACE, 0.1),
          route == Route.MIXED ? 1e-5 : 1e-14);
    }
  }
}
