package dev.leverage.internal.random;

import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Draws by leverage. */
class ImportanceSampleTest {
  private static final double[] SCORES = {0.9, 0.02, 0, 0.3, 0.05, 0.2, 0.13};

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachRowHasMeanWeightOneAndIsDrawnByItsScore(boolean distinct) {
    int runs = 40_000;
    double[] weight = new double[SCORES.length];
    double[] seen = new double[SCORES.length];
    for (int seed = 0; seed < runs; seed++) {
      ImportanceSample sample =
          distinct
              ? ImportanceSample.distinct(SCORES, 3, seed)
              : ImportanceSample.withReplacement(SCORES, 3, seed);
      int[] rows = sample.rows();
      assertTrue(distinct ? rows.length == 3 : rows.length <= 3);
      for (int k = 0; k < rows.length; k++) {
        weight[rows[k]] += sample.weights()[k] / runs;
        seen[rows[k]] += 1.0 / runs;
      }
    }
    assertArrayEquals(new double[] {1, 1, 0, 1, 1, 1, 1}, weight, 0.08);
    // Among distinct rows the first is certain, and the rest share two places.
    assertArrayEquals(
        Arrays.stream(SCORES)
            .map(s -> distinct ? Math.min(1, 2 * s / 0.7) : 1 - Math.pow(1 - s / 1.6, 3))
            .toArray(),
        seen,
        0.01);
  }

  @Test
  void repeatsMergeIntoOneWeight() {
    ImportanceSample sample = ImportanceSample.withReplacement(new double[] {0, 0.5}, 1000, 1);
    assertArrayEquals(new int[] {1}, sample.rows());
    assertArrayEquals(new double[] {1}, sample.weights());
  }

  @Test
  void allRowsCanBeDrawnAndNoMore() {
    assertArrayEquals(
        new double[] {1, 1, 1, 1, 1, 1}, ImportanceSample.distinct(SCORES, 6, 0).weights());
    assertRefused(() -> ImportanceSample.distinct(SCORES, 7, 0), "only 6");
    assertRefused(() -> ImportanceSample.withReplacement(SCORES, 0, 0), "positive");
    assertRefused(() -> ImportanceSample.withReplacement(new double[2], 1, 0), "every score is 0");
  }
}
