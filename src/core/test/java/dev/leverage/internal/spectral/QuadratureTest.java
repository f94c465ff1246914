package dev.leverage.internal.spectral;

import static dev.leverage.internal.spectral.Spectra.GAUSSIAN;
import static dev.leverage.internal.spectral.Spectra.matern;
import static dev.leverage.internal.spectral.Spectra.refuses;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.BufferPool;
import dev.leverage.testing.Reference;
import dev.leverage.testing.TestBackend;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("backend")
class QuadratureTest {
  private static Backend backend;
  private static BufferPool pool;

  @BeforeAll
  static void open() {
    backend = TestBackend.open();
    pool = new BufferPool(backend);
  }

  @AfterAll
  static void close() {
    pool.close();
    backend.close();
  }

  private static Quadrature.Values values(SpectralModel model, double... lambda) {
    return Quadrature.of(pool, model, lambda, done -> {});
  }

  @Test
  void matchesTheReferenceWithinItsOwnEstimate() {
    for (double[] row : Reference.table("spectral")) {
      Quadrature.Values got = values(matern(row[0], row[1], row[2]), row[3]);
      assertEquals(1, got.d()[0] / row[4], got.error()[0], Arrays.toString(row));
      assertTrue(got.error()[0] < 1e-12, Arrays.toString(row));
    }
  }

  @Test
  void findsTheMassInManyDimensions() {
    assertEquals(1, values(matern(GAUSSIAN, 1, 200), 1e-3).d()[0] / 3483933413.172914, 1e-12);
    for (double[] row : Reference.table("spectral-extremes")) {
      Quadrature.Values got =
          Quadrature.ofLogs(pool, matern(row[0], 1, row[1]), new double[] {row[2]}, done -> {});
      assertEquals(row[3], got.logD()[0], got.error()[0], Arrays.toString(row));
      assertTrue(got.error()[0] < (row[1] > 500 ? 1e-10 : 1e-11), Arrays.toString(row));
    }
  }

  @Test
  void takesUnsortedValuesOverTheWholeRange() {
    double[] lambda = new SplittableRandom(1).doubles(40, -690, 690).map(Math::exp).toArray();
    lambda[0] = Double.MIN_VALUE;
    lambda[1] = Double.MAX_VALUE / 2;
    Quadrature.Values got = values(matern(0.5, 2, 1), lambda);
    for (int i = 0; i < lambda.length; i++) {
      double exact = Math.sqrt(lambda[i]) * Math.sqrt(lambda[i] + 4);
      assertEquals(1, got.d()[i] / exact, got.error()[i], "lambda " + lambda[i]);
      assertEquals(Math.log(exact), got.logD()[i], 1e-12);
    }
  }

  @Test
  @Tag("heavy")
  void cutsALargeBinIntoChunksAndReportsProgress() {
    double[] lambda = new SplittableRandom(2).doubles(40_000, 0.5, 8).toArray();
    List<Double> seen = new ArrayList<>();
    double[] d = Quadrature.of(pool, matern(0.5, 1, 1), lambda, seen::add).d();
    assertArrayEquals(Arrays.stream(lambda).map(x -> Math.sqrt(x * x + 2 * x)).toArray(), d, 1e-13);
    assertTrue(seen.size() > 2);
    assertEquals(1, seen.get(seen.size() - 1));
  }

  @Test
  void cancelsAndRefuses() {
    SpectralModel model = matern(1.5, 1, 2);
    assertThrows(
        CancellationException.class,
        () ->
            Quadrature.of(
                pool,
                model,
                new double[] {1, 99},
                done -> {
                  throw new CancellationException();
                }));
    assertEquals(0, values(model).d().length);
    for (double bad : new double[] {0, -1, Double.NaN, Double.POSITIVE_INFINITY}) {
      refuses("lambda must be positive", () -> values(model, 1, bad));
    }
    refuses("log lambda", () -> Quadrature.ofLogs(pool, model, new double[] {2e9}, done -> {}));
  }

  @Test
  void lengthScalesActThroughTheirProduct() {
    double mixed = values(SpectralModel.matern(1.2, new double[] {0.5, 8}), 0.01).d()[0];
    assertEquals(1, mixed / values(matern(1.2, 2, 2), 0.01).d()[0], 1e-14);
  }

  @Test
  void matchesThePolynomialReference() throws IOException {
    try (var in = getClass().getResourceAsStream("/reference/polynomial.csv")) {
      String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      List<String> rows = text.lines().skip(1).toList();
      assertEquals(6, rows.size());
      for (String line : rows) {
        String[] row = line.split(",", -1);
        SpectralModel model =
            SpectralModel.polynomial(row[0], row[1], Double.parseDouble(row[2]), 0);
        double d = values(model, Double.parseDouble(row[3])).d()[0];
        assertEquals(1, d / Double.parseDouble(row[4]), 1e-10, line);
        assertEquals(
            Math.log(Double.parseDouble(row[5])),
            model.powerLaw().orElseThrow().logQ0(),
            1e-10,
            line);
      }
    }
  }

  @Test
  void invertsLaplaceFromTheFarTailToThePeak() {
    // C^2 = lambda^2 + 2 l lambda p, so p = lambda e (2 - e) / (2 l (1 - e)^2).
    double[] e = {1e-300, 1e-40, 1e-9, 0.3, 0.5, 0.99, 1, 0};
    double[] rest = {1, 1, 1 - 1e-9, 0.7, 0.5, 0.01, 1e-30, 1};
    double[] logP = DensityMap.invert(pool, matern(0.5, 3, 1), 0.1, e, rest, done -> {});
    for (int i = 0; i < e.length; i++) {
      assertEquals(Math.log(0.1 * e[i] * (2 - e[i]) / 6) - 2 * Math.log(rest[i]), logP[i], 1e-11);
    }
    double[] logC = DensityMap.predict(pool, matern(0.5, 3, 1), 0.1, logP, done -> {}).logD();
    assertArrayEquals(Arrays.stream(rest).map(r -> Math.log(0.1 / r)).toArray(), logC, 1e-11);
    refuses(
        "query 0",
        () ->
            DensityMap.invert(
                pool, matern(0.5, 3, 1), 0.1, new double[] {1}, new double[] {0}, done -> {}));
  }

  @Test
  @Tag("heavy")
  void inversionUndoesPrediction() {
    double[] odds = new SplittableRandom(3).doubles(60, -20, 20).map(Math::exp).toArray();
    double[] e = Arrays.stream(odds).map(x -> 1 / (1 + x)).toArray();
    double[] rest = Arrays.stream(odds).map(x -> x / (1 + x)).toArray();
    for (SpectralModel model :
        List.of(
            matern(GAUSSIAN, 1000, 200),
            matern(GAUSSIAN, 1, 1),
            matern(0.05, 1, 500),
            matern(0.5, 1, 10_000),
            matern(200, 1, 3),
            SpectralModel.polynomial("2 + w1^2", "w1^4 + w2^4", 1, 0))) {
      double[] logP = DensityMap.invert(pool, model, 1e-3, e, rest, done -> {});
      double[] back =
          Quadrature.logOdds(
              pool, model, Arrays.stream(logP).map(p -> Math.log(1e-3) - p).toArray());
      double[] logC = DensityMap.predict(pool, model, 1e-3, logP, done -> {}).logD();
      for (int i = 0; i < e.length; i++) {
        assertEquals(Math.log(odds[i]), back[i], 1e-10);
        assertEquals(Math.log(1e-3 / rest[i] / model.variance()), logC[i], 1e-10);
      }
    }
    double[] small = DensityMap.invert(pool, matern(1.5, 1, 200), 0.1, e, rest, done -> {});
    double[] large = DensityMap.invert(pool, matern(1.5, 1000, 200), 0.1, e, rest, done -> {});
    assertArrayEquals(
        small, Arrays.stream(large).map(p -> p + 200 * Math.log(1000)).toArray(), 1e-10);
  }
}
