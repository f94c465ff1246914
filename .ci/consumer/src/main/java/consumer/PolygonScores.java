package consumer;

import dev.leverage.BackendKind;
import dev.leverage.Engine;
import dev.leverage.Kernel;
import dev.leverage.Points;
import dev.leverage.Scores;

/**
 * Scores the corners of a regular polygon on each back end that the arguments name. The kernel
 * matrix is circulant, so every score is the mean of e / (e + nλ) over its Fourier coefficients e.
 */
public final class PolygonScores {
  private static final int N = 300;
  private static final double LAMBDA = 0.01;

  private PolygonScores() {}

  public static void main(String[] backends) {
    double[][] corners = new double[N][];
    double expected = 0;
    for (int i = 0; i < N; i++) {
      corners[i] = new double[] {Math.cos(2 * Math.PI * i / N), Math.sin(2 * Math.PI * i / N)};
      double e = 0;
      for (int j = 0; j < N; j++) {
        e += Math.exp(-2 * Math.sin(Math.PI * j / N)) * Math.cos(2 * Math.PI * i * j / N);
      }
      expected += e / (e + N * LAMBDA) / N;
    }
    for (String backend : backends) {
      try (Engine engine = Engine.open(BackendKind.valueOf(backend))) {
        Scores scores = engine.scores(Points.of(corners), Kernel.laplace(1), LAMBDA);
        for (double score : scores.values()) {
          if (!(Math.abs(score / expected - 1) < 1e-10)) {
            throw new AssertionError("a score is " + score + ", not " + expected);
          }
        }
        System.out.println(scores.provenance());
      }
    }
  }
}
