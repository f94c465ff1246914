package dev.leverage.kit;

import dev.leverage.Engine;
import dev.leverage.Fit;
import dev.leverage.Method;
import dev.leverage.Points;
import dev.leverage.Scores;
import dev.leverage.testing.TestBackend;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Times approximate scores of normal points in three dimensions, ten times as many each time while
 * time and memory last, and checks them against an exact fit to the centroids of small cubes.
 */
public final class ManyPoints {
  static final int MOST = 100_000_000;

  private static final int PROBES = 2000;
  private static final double AIM = 0.02;
  private static final double SIDE = 0.35;

  /** Of the Java heap, for the points, their sketch, their order and their scores. */
  private static final int BYTES_PER_POINT = 200;

  private ManyPoints() {}

  public static void main(String[] arguments) {
    try (Engine engine = TestBackend.engine()) {
      for (int n = 100_000; n <= MOST; n *= 10) {
        double before = Step.secondsLeft();
        measure(engine, n);
        if (Step.QUICK
            || Step.secondsLeft() < 10 * (before - Step.secondsLeft())
            || Runtime.getRuntime().maxMemory() < 10L * n * BYTES_PER_POINT) {
          return;
        }
      }
    }
  }

  private static void measure(Engine engine, int n) {
    double[][] x = new double[3][n];
    IntStream.range(0, 3)
        .parallel()
        .forEach(
            c -> {
              SplittableRandom random = new SplittableRandom(c);
              Arrays.setAll(x[c], i -> random.nextGaussian());
            });
    Method method = Method.approximate().withAccuracy(AIM);
    long start = System.nanoTime();
    Scores scores = engine.scores(Points.wrapColumns(x), Step.KERNEL, Step.LAMBDA, method);
    double seconds = (System.nanoTime() - start) / 1e9;
    double[] leverages = reference(engine, x);
    double median =
        IntStream.range(0, PROBES)
            .mapToDouble(i -> Math.abs(n * scores.get(i) / leverages[i] - 1))
            .sorted()
            .toArray()[PROBES / 2];
    Step.say(
        "%9d points: %7.2f s, %d landmarks, median error %.2f%%, stated %.2f%%",
        n, seconds, scores.landmarks(), 100 * median, 100 * scores.estimatedError());
    if (!(median <= 2 * AIM)) {
      throw new IllegalStateException("the scores are wrong");
    }
    Step.figure("many." + n, seconds);
    Step.figure("manyError." + n, median);
  }

  private static double[] reference(Engine engine, double[][] x) {
    int n = x[0].length;
    Map<Integer, double[]> sums = new HashMap<>();
    for (int i = 0; i < n; i++) {
      int cube = 0;
      for (double[] column : x) {
        cube = 101 * cube + (int) Math.floor(column[i] / SIDE);
      }
      double[] sum = sums.computeIfAbsent(cube, key -> new double[4]);
      for (int c = 0; c < 3; c++) {
        sum[c] += x[c][i];
      }
      sum[3]++;
    }
    List<double[]> cubes = List.copyOf(sums.values());
    Points centroids =
        Points.of(
                cubes.stream()
                    .map(s -> new double[] {s[0] / s[3], s[1] / s[3], s[2] / s[3]})
                    .toArray(double[][]::new))
            .withWeights(cubes.stream().mapToDouble(s -> s[3] / n).toArray());
    Points probes =
        Points.wrapColumns(
            Arrays.stream(x).map(column -> Arrays.copyOf(column, PROBES)).toArray(double[][]::new));
    try (Fit fit = engine.fit(centroids, Step.KERNEL, Step.LAMBDA)) {
      return fit.leverage(probes).values();
    }
  }
}
