package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.OnBackend;
import dev.leverage.testing.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The spectral quantities through the public API, and the two theorems against real leverage. */
class TheoryTest extends OnBackend {
  private static final Spectrum LAPLACE = Spectrum.of(Kernel.laplace(2), 1);

  @Test
  void laplaceHasItsClosedForms() {
    SpectralValues values = engine.spectral(LAPLACE, 3, 1e-6);
    double[] exact = {Math.sqrt(9 + 12), Math.sqrt(1e-12 + 4e-6)};
    assertClose(exact, values.values(), 1e-14);
    assertClose(Arrays.stream(exact).map(Math::log).toArray(), values.logValues(), 1e-14);
    assertTrue(Arrays.stream(values.errors()).allMatch(error -> error > 0 && error < 1e-12));
    assertEquals(List.of(), values.provenance().warnings());
    assertEquals(0, engine.spectral(LAPLACE).values().length);
    assertClose(
        new double[] {0.1, Math.sqrt(0.01 + 0.4 * 5)},
        engine.predictChristoffel(LAPLACE, 0.1, 0, 5).values(),
        1e-13);
    PowerLaw law = LAPLACE.powerLaw().orElseThrow();
    assertEquals(0.5, law.exponent());
    assertClose(2e-3, law.asymptote(1e-6), 1e-14);
    assertClose(1 / 6e-3, law.leverage(1e-6, 9), 1e-14);
    // f = exp(-rate |x|), and D = 0.5 * 2 * rate
    double rate = Math.sqrt(1 + 4 / 0.5) / 2;
    assertClose(new double[] {1, Math.exp(-rate)}, LAPLACE.minimizer(0.5, 0, 1), 1e-11);
    assertClose(Math.exp(-2 * rate) / rate / (0.5 * rate), LAPLACE.tailRatio(0.5, 1), 1e-6);
  }

  @Test
  void q0MatchesTheReference() {
    for (double[] row : Reference.table("q0")) {
      PowerLaw law =
          Spectrum.of(Kernel.matern(row[0], row[1]), (int) row[2]).powerLaw().orElseThrow();
      assertClose(row[3], law.q0(), 1e-12);
      assertClose(row[2] / (2 * row[0] + row[2]), law.exponent(), 1e-15);
    }
  }

  @Test
  void theGaussianKernelComesWithItsCaveat() {
    Spectrum gaussian = Spectrum.of(Kernel.gaussian(1), 200);
    SpectralValues values = engine.spectral(gaussian, 1e-3);
    assertClose(3483933413.172914, values.values()[0], 1e-12);
    assertTrue(gaussian.powerLaw().isEmpty());
    assertTrue(values.provenance().warnings().get(0).contains("not established"));
  }

  @Test
  void theTailRatioVanishesAsTheMinimizerNarrows() {
    Spectrum spectrum = Spectrum.of(Kernel.matern(1.5, 1), 1);
    // f narrows like λ^(1/4), faster than this ε.
    double[] ratios =
        DoubleStream.of(1e-2, 1e-4, 1e-6)
            .map(l -> spectrum.tailRatio(l, 2 * Math.pow(l, 0.125)))
            .toArray();
    assertTrue(ratios[2] < ratios[1] && ratios[2] < ratios[0] / 10, Arrays.toString(ratios));
  }

  /**
   * The Sobolev kernel of order 2 is no Matérn kernel. The points thin out away from the query, 0.
   */
  @Test
  void aSobolevKernelFollowsTheGeneralPowerLaw() {
    double[] t = IntStream.rangeClosed(-100, 100).mapToDouble(i -> i * 0.07).toArray();
    Points points =
        Points.onLine(Arrays.stream(t).map(v -> 0.01 * Math.sinh(v)).toArray())
            .withWeights(Arrays.stream(t).map(v -> 0.3 * 0.01 * Math.cosh(v) * 0.07).toArray());
    Kernel kernel = Kernel.polynomial("1 + w1^2", "w1^4", 1);
    Spectrum spectrum = Spectrum.of(kernel, 1);
    PowerLaw law = spectrum.powerLaw().orElseThrow();
    assertEquals(0.25, law.exponent());
    for (double lambda : new double[] {1e-5, 1e-8}) {
      try (Fit fit = engine.fit(points, kernel, lambda)) {
        Leverages found = fit.leverage(Points.onLine(0));
        assertClose(law.leverage(lambda, 0.3), found.values()[0], 5e-3);
        assertClose(
            engine.predictChristoffel(spectrum, lambda, 0.3).values(), found.christoffel(), 1e-3);
        assertClose(0.3, fit.density(Points.onLine(0)).values()[0], 2e-3);
      }
    }
  }

  @Test
  void namesWhatIsWrong() {
    assertRefused(() -> engine.spectral(LAPLACE, 1, Double.NaN), "lambda", "NaN");
    assertRefused(() -> engine.predictChristoffel(LAPLACE, 1, 1, -2), "density 2", "-2.0");
    assertRefused(() -> LAPLACE.powerLaw().orElseThrow().leverage(1, 0), "density");
    assertRefused(() -> Spectrum.of(Kernel.laplace(), 1), "fixed length scales");
    assertRefused(() -> Spectrum.of(Kernel.laplace(1), Integer.MAX_VALUE), "10000");
    assertRefused(() -> Spectrum.of(Kernel.laplace(1, 2), 3), "2 length scales for 3");
    assertRefused(() -> Kernel.polynomial("1", "w1^4 + w2^4", 1), "one dimension only");
  }
}
