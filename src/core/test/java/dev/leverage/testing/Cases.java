package dev.leverage.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.leverage.Engine;
import dev.leverage.Kernel;
import dev.leverage.Points;
import dev.leverage.Scores;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Small inputs whose right answers are known. */
public final class Cases {
  /** Three points on a line. */
  public static final Points T = Points.onLine(0, 1, 3);

  private Cases() {}

  /** The scores of T for the Laplace kernel, l = 1 and lambda = 0.1. */
  public static double[] scoresOfT() {
    return new double[] {0.7491205171930741, 0.7467437826611112, 0.7666823419820135};
  }

  /** n copies of one point. Each scores 1 / (n (1 + lambda)). */
  public static Points same(int n) {
    return Points.onLine(new double[n]);
  }

  /** Scores the points 0 to n - 1, shuffled, and checks every row that has a closed form. */
  public static void checkChain(Engine engine, int n) {
    double[] x = chain(n);
    Scores scores = engine.scores(Points.onLine(x), Kernel.laplace(1), 1.0 / n);
    for (int i = 0; i < n; i++) {
      double fromEnd = Math.min(x[i], n - 1 - x[i]);
      if (fromEnd == 0 || fromEnd >= 15) {
        assertEquals(
            fromEnd == 0 ? 0.4818313207709409 : 0.4649367475160969,
            scores.get(i),
            1e-12,
            "row " + i);
      }
    }
  }

  public static double[] chain(int n) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, n).boxed().toList());
    Collections.shuffle(order, new java.util.Random(n));
    return order.stream().mapToDouble(i -> i).toArray();
  }

  /** Standard normal points. */
  public static double[][] normal(int n, int d, long seed) {
    java.util.Random random = new java.util.Random(seed);
    double[][] rows = new double[n][d];
    for (double[] row : rows) {
      Arrays.setAll(row, c -> random.nextGaussian());
    }
    return rows;
  }
}
