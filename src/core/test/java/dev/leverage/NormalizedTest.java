package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A normalised kernel sees only the direction of each point and each query. */
class NormalizedTest extends OnBackend {
  private static final double[][] X = Cases.normal(50, 3, 1);
  private static final double[][] NEW = Cases.normal(9, 3, 2);
  private static final double[] Y =
      Arrays.stream(X).mapToDouble(x -> Math.atan2(x[0], x[1])).toArray();
  private static final Kernel MATERN = Kernel.matern(1.5).standardized();

  @TempDir Path folder;

  /** Each row with the length that its index gives. */
  private static Points withLengths(double[][] rows, IntToDoubleFunction length) {
    double[][] scaled = new double[rows.length][];
    Arrays.setAll(
        scaled,
        i -> {
          double norm = Math.sqrt(Arrays.stream(rows[i]).map(x -> x * x).sum());
          return Arrays.stream(rows[i]).map(x -> x / norm * length.applyAsDouble(i)).toArray();
        });
    return Points.of(scaled);
  }

  private interface Job {
    double[] run(Points points, Points queries, Kernel kernel);
  }

  private void check(Kernel kernel, Job job) {
    IntToDoubleFunction wild = i -> Math.pow(10, 250 * (i % 3 - 1));
    assertClose(
        job.run(withLengths(X, i -> 1), withLengths(NEW, i -> 1), kernel),
        job.run(withLengths(X, wild), withLengths(NEW, wild), kernel.normalized()),
        1e-8);
  }

  private <T extends Model> T reloaded(T model, Class<T> type) {
    try (model) {
      model.save(folder.resolve("model.zip"));
    }
    return engine.load(folder.resolve("model.zip"), type);
  }

  @Test
  void everyTaskAndSavedModelScalesItsPoints() {
    check(MATERN, (x, z, k) -> engine.scores(x, engine.scores(x, k, 1).kernel(), 0.01).values());
    check(MATERN, (x, z, k) -> engine.scores(x, k, 0.01, Method.approximate(z)).values());
    check(MATERN, (x, z, k) -> engine.select(x, z, k, 0.01, 5).variances());
    check(
        Kernel.laplace().whitened(),
        (x, z, k) -> reloaded(engine.fit(x, k, 0.01), Fit.class).leverage(z).values());
    check(
        MATERN,
        (x, z, k) ->
            reloaded(engine.fitOutliers(x, k, 0.01, Method.exact()), Detector.class)
                .outliers(z)
                .scores());
    check(
        MATERN,
        (x, z, k) -> reloaded(engine.fitFeatures(x, k, 4, 0), FeatureMap.class).features(z)[0]);
    for (Kernel kernel : List.of(MATERN, Kernel.linear())) {
      check(
          kernel,
          (x, z, k) -> {
            Hyperparameters chosen = engine.hyperparameters(x, Y, k, OptionalDouble.of(0.01), 0);
            return reloaded(
                    engine.regress(
                        x, Y, chosen.kernel(), 0.01, Regression.Options.defaults().withIntercept()),
                    Regression.class)
                .predict(z);
          });
    }
  }

  @Test
  void theOrderOfTheCallsDoesNotMatter() {
    assertEquals(
        Kernel.laplace().normalized().standardized(), Kernel.laplace().standardized().normalized());
    assertNotEquals(Kernel.laplace(), Kernel.laplace().normalized());
  }

  @Test
  void aRowOfZerosAndADensityAreRefused() {
    Kernel kernel = Kernel.laplace(1).normalized();
    assertRefused(
        () -> engine.scores(Points.of(new double[][] {{1, 2}, {0, 0}}), kernel, 1),
        "row 2",
        "zeros");
    assertRefused(
        () -> engine.fitDensity(Points.of(X), kernel, OptionalDouble.empty(), Method.exact()),
        "sphere");
    try (Fit fit = engine.fit(Points.of(X), kernel, 1)) {
      assertRefused(() -> fit.density(Points.of(NEW)), "sphere");
    }
  }
}
