package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertNoted;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.Cases;
import dev.leverage.testing.Plain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes to a table alter every result only as the mathematics says, by every method. */
class InvarianceTest {
  private static final int ROWS = 900;
  private static final double LAMBDA = 1e-3;

  private final Engine engine = Engine.open(BackendKind.CPU);

  @AfterEach
  void close() {
    engine.close();
  }

  /** The ways to an answer, each with the columns that lead there and its relative error. */
  enum Route {
    DENSE(2, 1e-7),
    LINE(1, 1e-7),
    MIXED(2, 1e-4),
    BOUNDED(2, 1e-3),
    LANDMARKS(2, 0.03),
    LINEAR(2, 1e-7);

    final int columns;
    final double error;

    Route(int columns, double error) {
      this.columns = columns;
      this.error = error;
    }

    Method method() {
      return switch (this) {
        case MIXED -> Method.exact().withMixedPrecision();
        case BOUNDED -> Method.tolerance(1e-4);
        case LANDMARKS -> Method.approximate(150).withAccuracy(0.003);
        default -> Method.exact();
      };
    }

    Kernel kernel() {
      return switch (this) {
        case LINEAR -> Kernel.linearWithIntercept();
        case BOUNDED -> Kernel.gaussian(1.5);
        default -> Kernel.matern(2.5, 1.5);
      };
    }
  }

  /** Rows of features, then the target, then the weight. */
  private static double[][] table(Route route) {
    SplittableRandom random = new SplittableRandom(route.name().hashCode());
    int d = route.columns;
    double[][] rows = Plain.matrix(ROWS, d + 2, (i, c) -> random.nextGaussian());
    for (double[] row : rows) {
      row[d] = 9 + Math.sin(2 * row[0]) + 0.3 * row[d];
      row[d + 1] = random.nextDouble(0.2, 2) / ROWS;
    }
    return rows;
  }

  private static double[][] map(double[][] rows, UnaryOperator<double[]> change) {
    return Stream.of(rows).map(row -> change.apply(row.clone())).toArray(double[][]::new);
  }

  private static Points features(double[][] rows) {
    return Points.of(map(rows, row -> Arrays.copyOf(row, row.length - 2)));
  }

  private static double[] fromEnd(double[][] rows, int place) {
    return Stream.of(rows).mapToDouble(row -> row[row.length - place]).toArray();
  }

  /** One value for each row from every task that the route has, by the task's name. */
  private Map<String, double[]> results(Route route, Kernel kernel, double[][] rows) {
    Points at = features(rows);
    Points points = at.withWeights(fromEnd(rows, 1));
    Method method = route.method();
    Map<String, double[]> results = new HashMap<>();
    results.put("scores", engine.scores(points, kernel, LAMBDA, method).values());
    if (route == Route.MIXED || route == Route.BOUNDED) {
      return results;
    }
    Regression.Options options = Regression.Options.defaults().withIntercept().withMethod(method);
    Regression regression = engine.regress(points, fromEnd(rows, 2), kernel, LAMBDA, options);
    results.put("fitted", regression.fitted());
    results.put("predictions", regression.predict(at));
    if (route != Route.LINEAR) {
      try (Fit fit = engine.fit(points, kernel, LAMBDA, method)) {
        results.put("leverage", fit.leverage(at).values());
        results.put("density", fit.density(at).values());
      }
      results.put("outliers", engine.outliers(points, kernel, 0.01, method).scores());
    }
    return results;
  }

  /** Row i of the second results is row order[i] of the first, times a factor for each task. */
  private static void compare(
      Route route,
      Map<String, double[]> before,
      Map<String, double[]> after,
      int[] order,
      Map<String, Double> factors) {
    after.forEach(
        (task, values) -> {
          double[] errors =
              IntStream.range(0, order.length)
                  .mapToDouble(
                      i ->
                          Math.abs(
                              values[i]
                                      / factors.getOrDefault(task, 1.0)
                                      / before.get(task)[order[i]]
                                  - 1))
                  .sorted()
                  .toArray();
          double worst =
              errors[route == Route.LANDMARKS ? order.length * 98 / 100 : order.length - 1];
          assertTrue(worst <= route.error, task + " changes by " + worst);
        });
  }

  @ParameterizedTest
  @EnumSource
  void unitsOrderAndConstantColumns(Route route) {
    double[][] rows = table(route);
    int d = route.columns;
    Kernel kernel = route.kernel().standardized();
    Map<String, double[]> before = results(route, kernel, rows);
    int[] same = IntStream.range(0, ROWS).toArray();
    SplittableRandom random = new SplittableRandom(1);
    for (double magnitude : new double[] {1e-170, 1e160}) {
      double unit = magnitude * random.nextDouble(1, 2);
      double[][] scaled =
          map(
              rows,
              row -> {
                row[0] = -unit * (row[0] + 1e4);
                row[d] /= unit;
                return row;
              });
      compare(
          route,
          before,
          results(route, kernel, scaled),
          same,
          Map.of("density", 1 / unit, "fitted", 1 / unit, "predictions", 1 / unit));
    }

    int[] order = IntStream.range(0, ROWS).map(i -> (i * 7 + 3) % ROWS).toArray();
    double[][] shuffled = Arrays.stream(order).mapToObj(i -> rows[i]).toArray(double[][]::new);
    compare(route, before, results(route, kernel, shuffled), order, Map.of());

    double[][] wider =
        map(
            rows,
            row -> {
              double[] longer = new double[row.length + 1];
              longer[0] = random.nextBoolean() ? 0.3 : 0.1 + 0.2;
              System.arraycopy(row, 0, longer, 1, row.length);
              return longer;
            });
    Map<String, double[]> after = results(route, kernel, wider);
    after.remove("density"); // there is none
    compare(route, before, after, same, Map.of());
  }

  /** Standardising would count the copies, so the length scales are in the columns' own units. */
  @ParameterizedTest
  @EnumSource
  void splittingWeightsAndShiftingTheTarget(Route route) {
    double[][] rows = table(route);
    int d = route.columns;
    Map<String, double[]> before = results(route, route.kernel(), rows);
    int[] order = IntStream.range(0, ROWS + 100).map(i -> i % ROWS).toArray();
    double[] shares =
        IntStream.range(0, order.length)
            .mapToDouble(i -> i < 100 ? 0.3 : i < ROWS ? 1 : 0.7)
            .toArray();
    double[][] split = Arrays.stream(order).mapToObj(i -> rows[i].clone()).toArray(double[][]::new);
    for (int i = 0; i < order.length; i++) {
      split[i][d] += 1e5;
      split[i][d + 1] *= shares[i];
    }
    Map<String, double[]> after = results(route, route.kernel(), split);
    after.remove("outliers"); // a row that is left out leaves its copy in
    after.forEach(
        (task, values) ->
            Arrays.setAll(
                values,
                i ->
                    switch (task) {
                      case "scores" -> values[i] / shares[i];
                      case "fitted", "predictions" -> values[i] - 1e5;
                      default -> values[i];
                    }));
    compare(route, before, after, order, Map.of());
  }

  @ParameterizedTest
  @EnumSource(names = {"DENSE", "LANDMARKS", "LINEAR"})
  void theTargetsUnitChangesNoChoice(Route route) {
    double[][] rows = table(route);
    Function<Double, Tuning> tune =
        unit ->
            engine.tune(
                features(rows),
                Arrays.stream(fromEnd(rows, 2)).map(y -> unit * y).toArray(),
                route.kernel(),
                Regression.Options.defaults().withIntercept().withMethod(route.method()),
                1e3,
                1e-4,
                10);
    Tuning plain = tune.apply(1.0);
    assertEquals(1e-4, plain.bestLambda());
    assertClose(1e200 * plain.gcv()[1], tune.apply(1e100).gcv()[1], 1e-9);
    for (double unit : new double[] {1e160, 1e-170}) {
      Tuning scaled = tune.apply(unit);
      assertEquals(1e-4, scaled.bestLambda());
      assertNoted(scaled.provenance(), "least at lambda 1.0E-4");
      assertTrue(scaled.provenance().warnings().toString().contains("leave the range"));
    }
  }

  @Test
  void automaticOutliersAndDensities() {
    double[][] x = map(Cases.normal(400, 2, 1), p -> new double[] {p[0], p[0] + 0.2 * p[1]});
    double[][] z = map(Arrays.copyOf(x, 30), p -> new double[] {1.5 * p[0], 1.5 * p[1]});
    UnaryOperator<double[]> units = p -> new double[] {1e-9 * (p[0] + 300), 4e9 * p[1]};
    double[][] other =
        map(IntStream.range(0, 400).mapToObj(i -> x[399 - i]).toArray(double[][]::new), units);
    assertArrayEquals(
        engine.outliers(Points.of(x), Points.of(z)).pValues(),
        engine.outliers(Points.of(other), Points.of(map(z, units))).pValues());
    try (Fit before = engine.fitDensity(Points.of(x));
        Fit after = engine.fitDensity(Points.of(other))) {
      assertClose(
          Arrays.stream(before.density(Points.of(z)).values()).map(p -> p / 4).toArray(),
          after.density(Points.of(map(z, units))).values(),
          1e-7);
    }
  }
}
