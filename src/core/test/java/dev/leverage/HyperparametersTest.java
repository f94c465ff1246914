package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.internal.backend.cpu.CpuProvider;
import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Profile;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.exact.MarginalLikelihood;
import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import dev.leverage.testing.Plain;
import dev.leverage.testing.TestBackend;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The marginal likelihood, and what climbing it finds. */
class HyperparametersTest extends OnBackend {
  private static final OptionalDouble OPEN = OptionalDouble.empty();
  private static final Kernel KERNEL = Kernel.matern(1.5).standardized();

  private static MarginalLikelihood likelihood(
      Job job, double nu, PointSet points, double[] y, double[] logs) {
    double[] values = Arrays.stream(logs).map(Math::exp).toArray();
    return MarginalLikelihood.of(
        job,
        new Problem(
            points, new KernelFunction(Profile.matern(nu), Arrays.copyOf(values, 2)), values[2], 1),
        y);
  }

  @ParameterizedTest
  @CsvSource({"0.5, 30", "0.9, 30", "Infinity, 270"})
  void theGradientIsTheSlopeOfTheValue(double nu, int most) {
    try (Dispatcher dispatcher =
        new Dispatcher(TestBackend.provider(), List.of(TestBackend::open), new CpuProvider())) {
      int n =
          Math.min(most, dispatcher.run(Cost.of(0), job -> MarginalLikelihood.mostPoints(job, 2)));
      double[][] x = Cases.normal(n, 2, 1);
      x[1] = x[0];
      double[] y = SavedModelTest.targets(x);
      PointSet points =
          new PointSet(Plain.transpose(x), new SplittableRandom(2).doubles(n, 0.3, 1).toArray());
      double[] logs = {0.2, 1, -3};
      Function<double[], MarginalLikelihood> at =
          point -> dispatcher.run(Cost.of(0), job -> likelihood(job, nu, points, y, point));
      double[] gradient = at.apply(logs).gradient();
      for (int c = 0; c < logs.length; c++) {
        double[] up = logs.clone();
        double[] down = logs.clone();
        up[c] += 1e-4;
        down[c] -= 1e-4;
        assertClose((at.apply(up).value() - at.apply(down).value()) / 2e-4, gradient[c], 1e-5);
      }
    }
  }

  @Test
  @Tag("heavy")
  void findsTheColumnThatMattersInAnyUnits() {
    double[][] x = Cases.normal(200, 3, 3);
    double[] y = SavedModelTest.targets(x);
    Hyperparameters chosen = engine.hyperparameters(Points.of(x), y, KERNEL, OPEN, 0);
    double[] scales = chosen.kernel().lengthScales();
    assertTrue(scales[1] > 20 * scales[0] && scales[2] > 20 * scales[0], chosen.kernel()::toString);
    double[] predictions =
        engine.regress(Points.of(x), y).predict(Points.of(new double[][] {{0.7, 3, -3}}));
    assertEquals(5 + Math.sin(1.4), predictions[0], 0.05);

    double[][] other =
        Stream.of(x)
            .map(row -> new double[] {1e6 * row[0], 1e-6 * row[1] + 1, row[2]})
            .toArray(double[][]::new);
    Hyperparameters again =
        engine.hyperparameters(
            Points.of(other), Arrays.stream(y).map(t -> 1e200 * t).toArray(), KERNEL, OPEN, 0);
    assertClose(scales[0], again.kernel().lengthScales()[0], 0.02);
    assertClose(chosen.lambda(), again.lambda(), 0.05);
  }

  @Test
  void aStepIntoASingularMatrixIsTakenBack() {
    double[][] x = Cases.normal(12, 1, 5);
    double[] y = Stream.of(x).mapToDouble(row -> 2 * row[0]).toArray();
    Kernel open = Kernel.gaussian().standardized();
    OptionalDouble tiny = OptionalDouble.of(1e-30);
    // Targets on a line ask for ever longer scales.
    assertTrue(
        engine.hyperparameters(Points.of(x), y, open, tiny, 0).kernel().lengthScales()[0] > 1);
    double[][] dense = Cases.normal(200, 1, 5);
    assertRefused(
        () ->
            engine.hyperparameters(Points.of(dense), SavedModelTest.targets(dense), open, tiny, 0),
        "singular");
  }

  @Test
  void neitherCopiesNorAGrossValueMisleadTheSearch() {
    double[][] x = Cases.normal(40, 1, 6);
    double[] y = SavedModelTest.targets(x);
    Kernel own = Kernel.matern(1.5);
    Hyperparameters plain = engine.hyperparameters(Points.of(x), y, own, OPEN, 0);
    double scale = plain.kernel().lengthScales()[0];
    assertEquals(List.of(), plain.provenance().warnings());

    Hyperparameters copied =
        engine.hyperparameters(
            Points.of(Plain.matrix(80, 1, (i, c) -> x[(int) i % 40][0])),
            IntStream.range(0, 80).mapToDouble(i -> y[i % 40]).toArray(),
            own,
            OPEN,
            0);
    assertClose(scale, copied.kernel().lengthScales()[0], 0.1);
    assertClose(plain.lambda(), copied.lambda(), 0.2);
    assertTrue(copied.provenance().warnings().get(0).startsWith("40 of 80 rows are copies"));

    x[0][0] = -1e7;
    assertClose(
        scale,
        engine.hyperparameters(Points.of(x), y, own, OPEN, 0).kernel().lengthScales()[0],
        0.3);
  }

  @Test
  void whatIsGivenStays() {
    double[][] x = Cases.normal(20, 2, 4);
    double[] y = SavedModelTest.targets(x);
    Kernel fixed = Kernel.gaussian(0.123456, 2).standardized();
    assertEquals(fixed, engine.hyperparameters(Points.of(x), y, fixed, OPEN, 0).kernel());
    assertEquals(
        0.0123456,
        engine.hyperparameters(Points.of(x), y, KERNEL, OptionalDouble.of(0.0123456), 0).lambda());
    assertRefused(() -> engine.regress(Points.of(x), new double[20]), "target is constant");
  }
}
