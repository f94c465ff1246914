package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import dev.leverage.testing.Plain;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** The rows to label next, against the plain greedy rule. */
class SelectionTest extends OnBackend {
  private static final Points NONE = Points.of(new double[0][]);

  @Test
  void matchesPlainLoops() {
    double[][] pool = Cases.normal(150, 2, 1);
    double[][] given = Cases.normal(3, 2, 2);
    Kernel kernel = Kernel.matern(1.5, 1, 2);
    List<double[]> labelled = new ArrayList<>(List.of(given));
    int[] rows = new int[8];
    double[] variances = new double[rows.length];
    for (int step = 0; step < rows.length; step++) {
      double[][] s = labelled.toArray(double[][]::new);
      double[][] k = Plain.gram(kernel, pool, s);
      double[][] solved =
          Plain.times(
              k,
              Plain.resolvent(
                  kernel, s, DoubleStream.generate(() -> 1).limit(s.length).toArray(), 0.1));
      for (int i = 0; i < pool.length; i++) {
        double variance = 1;
        for (int j = 0; j < s.length; j++) {
          variance -= solved[i][j] * k[i][j];
        }
        if (variance > variances[step] && !labelled.contains(pool[i])) {
          variances[step] = variance;
          rows[step] = i;
        }
      }
      labelled.add(pool[rows[step]]);
    }
    Consumer<Engine> check =
        on -> {
          Selection selection =
              on.select(Points.of(pool), Points.of(given), kernel, 0.1, rows.length);
          assertArrayEquals(rows, selection.indices());
          assertClose(variances, selection.variances(), 1e-12);
        };
    check.accept(engine);
    onTinyTiles(check);
  }

  @Test
  void aTieGoesToTheLowestRowAndNoRowComesTwice() {
    assertArrayEquals(
        new int[] {0, 3, 4, 1, 2},
        engine.select(Points.onLine(0, -1, 1, -2, 2), NONE, Kernel.laplace(1), 0.01, 5).indices());
    Selection same = engine.select(Cases.same(4), NONE, Kernel.laplace(1), 1, 4);
    assertArrayEquals(new int[] {0, 1, 2, 3}, same.indices());
    assertClose(new double[] {1, 1 / 2.0, 1 / 3.0, 1 / 4.0}, same.variances(), 1e-14);
    Selection spent = engine.select(Cases.same(3), NONE, Kernel.laplace(1), 0, 3);
    assertArrayEquals(new int[] {0, 1, 2}, spent.indices());
    assertTrue(spent.provenance().warnings().get(0).contains("rounding"));
  }

  @Test
  void badInputIsRefused() {
    Kernel kernel = Kernel.laplace(1);
    assertRefused(() -> engine.select(Cases.T, NONE, kernel, 0.01, 4), "from 1 to the 3");
    assertRefused(() -> engine.select(Cases.T, NONE, kernel, Double.NaN, 1), "noise");
    assertRefused(() -> engine.select(Cases.T, NONE, Kernel.linear(), 0.01, 1), "linear");
    assertRefused(
        () -> engine.select(Cases.T.withWeights(1, 1, 1), NONE, kernel, 0.01, 1), "weights");
    assertRefused(
        () -> engine.select(Cases.T, Points.onLine(new double[8192]), kernel, 0.01, 1), "8192");
    assertRefused(() -> engine.select(Cases.T, Points.onLine(1, 1), kernel, 0, 1), "more noise");
  }
}
