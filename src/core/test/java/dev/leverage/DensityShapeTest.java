package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertNoted;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.Cases;
import dev.leverage.testing.Plain;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With no settings, a density follows the shape of the data, or says that it does not. */
class DensityShapeTest {
  private final Engine engine = Engine.open(BackendKind.CPU);

  @AfterEach
  void close() {
    engine.close();
  }

  private static double[][] shaped(int n, int d, UnaryOperator<double[]> shape) {
    return Stream.of(Cases.normal(n, d, n)).map(shape).toArray(double[][]::new);
  }

  private Densities at(double[][] x, double[]... queries) {
    try (Fit fit = engine.fitDensity(Points.of(x))) {
      return fit.density(Points.of(queries));
    }
  }

  private static void assertNear(double truth, Densities densities) {
    for (double p : densities.values()) {
      assertEquals(0, Math.log(p / truth), 0.4, densities.provenance()::toString);
    }
    assertEquals(List.of(), densities.provenance().warnings());
  }

  @ParameterizedTest
  @CsvSource({"1, 2, 1000", "1, 2, 30", "1, 5, 1e9", "2, 2, 1000", "2, 3, 1e5"})
  void modesFarApart(int d, int modes, double gap) {
    double[][] x = Cases.normal(400 * modes, d, 1);
    double[][] centres = Plain.matrix(modes, d, (k, c) -> k * gap);
    double[][] apart = Plain.matrix(x.length, d, (i, c) -> x[(int) i][(int) c] + i % modes * gap);
    assertNear(Math.pow(2 * Math.PI, -d / 2.0) / modes, at(apart, centres));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.3, 1e-3})
  void correlatedColumns(double thickness) {
    Densities densities =
        at(shaped(1000, 2, p -> new double[] {p[0], p[0] + thickness * p[1]}), new double[2]);
    assertNear(1 / (2 * Math.PI * thickness), densities);
    assertNoted(densities.provenance(), "whitened");
  }

  @Test
  void columnsWithoutADensityAreNamed() {
    double[][] x = shaped(200, 2, p -> new double[] {p[0], p[1], 7, 2 * p[0] + 1e3});
    try (Fit given = engine.fit(Points.of(x), Kernel.laplace(1), 0.1)) {
      for (Densities densities : List.of(at(x, x[0]), given.density(Points.of(x)))) {
        String warnings = densities.provenance().warnings().toString();
        assertTrue(warnings.contains("feature 3 is constant"), warnings);
        assertTrue(warnings.contains("feature 1, feature 4 are linearly dependent, so"), warnings);
      }
    }
    double[][] printed = shaped(200, 1, p -> new double[] {p[0], Math.rint(p[0] / 3 * 1e6) / 1e6});
    assertTrue(
        at(printed, printed[0]).provenance().warnings().get(0).contains("If that is rounding"));
  }

  @Test
  void whatItCannotResolveGetsAWarning() {
    double[][] ring =
        shaped(
            1500,
            2,
            p -> new double[] {Math.cos(9 * p[0]) * (1 + 1e-4 * p[1]), Math.sin(9 * p[0])});
    double[][] spike = shaped(1500, 2, p -> new double[] {p[1] > 0.7 ? 1e-4 * p[0] : p[0]});
    for (double[][] x : List.of(ring, spike)) {
      assertFalse(at(x, x[0]).provenance().warnings().isEmpty());
    }
    double[][] modes = shaped(800, 2, p -> new double[] {p[0] + (p[1] > 0 ? 1000 : 0)});
    try (Fit fit = engine.fit(Points.of(modes), Kernel.matern(1.5, 300), 0.1)) {
      String warnings = fit.density(Cases.T).provenance().warnings().toString();
      assertTrue(warnings.contains("times the mass that the estimate implies"), warnings);
    }
  }

  @Test
  void anApproximateFitAgrees() {
    Points points = Points.of(shaped(2500, 2, p -> new double[] {p[0], p[0] + 0.1 * p[1]}));
    Points z = Points.of(shaped(20, 2, p -> new double[] {p[0], p[0] + 0.1 * p[1]}));
    Kernel kernel = Kernel.matern(2.5, 1).whitened();
    try (Fit exact = engine.fit(points, kernel, 0.05);
        Fit fit = engine.fit(points, kernel, 0.05, Method.approximate(100).withAccuracy(0.002))) {
      assertNoted(fit.provenance(), "approximate with 100 landmarks.* error (?!0 )");
      assertNoted(fit.density(z).provenance(), "changes a typical density by about 0.0");
      assertClose(exact.density(z).values(), fit.density(z).values(), 0.05);
    }
  }
}
