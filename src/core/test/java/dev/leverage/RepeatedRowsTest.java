package dev.leverage;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertDense;
import static dev.leverage.testing.Checks.assertNoted;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.leverage.testing.Cases;
import dev.leverage.testing.OnBackend;
import dev.leverage.testing.Plain;
import dev.leverage.testing.Reference;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Merged rows against the dense solver, on copies that differ by too little for a kernel to see.
 */
class RepeatedRowsTest extends OnBackend {
  private static final int N = 60;
  private static final Kernel KERNEL = Kernel.matern(1.5, 1).standardized();

  private final double[] weights = new SplittableRandom(1).doubles(N, 0.01, 1).toArray();
  private final double[] y = Cases.normal(1, N, 2)[0];
  private final Points queries = Points.of(Cases.normal(7, 2, 3));
  private final Points repeated = rows(0);
  private final Points apart = rows(1e-15);

  private Points rows(double gap) {
    double[][] places = Cases.normal(17, 2, 4);
    return Points.of(
            Plain.matrix(N, 2, (i, c) -> places[(int) (i * i) % 17][(int) c] * (1 + gap * i)))
        .withWeights(weights);
  }

  @Test
  void scoresAndTheMedianDistanceCountEveryCopy() {
    Scores merged = engine.scores(repeated, KERNEL, 0.01);
    assertNoted(merged.provenance(), "repeated rows merged: 9 distinct ones among 60");
    assertClose(assertDense(engine.scores(apart, KERNEL, 0.01)).values(), merged.values(), 1e-10);
    // Of the 15 distances, 3 are 0, 3 are 1, 3 are 9 and 3 are 10, and 1, 8 and 9 come once.
    Points copies = Points.onLine(0, 0, 0, 1, 9, 10);
    assertEquals(Kernel.laplace(9), engine.scores(copies, Kernel.laplace(), 0.01).kernel());
  }

  @Test
  void matchTheReference() {
    for (double[] row : Reference.table("scores")) {
      Scores scores = engine.scores(Reference.points(), Kernel.matern(row[0], row[1]), row[2]);
      assertNoted(scores.provenance(), "11 distinct ones among 12");
      assertClose(row[4], scores.get((int) row[3] - 1), row[2] == 1e-6 ? 1e-9 : 1e-12);
    }
  }

  @Test
  void queriesAgree() {
    try (Fit merged = engine.fit(repeated, KERNEL, 0.01);
        Fit dense = engine.fit(apart, KERNEL, 0.01)) {
      assertClose(dense.leverage(queries).values(), merged.leverage(queries).values(), 1e-10);
      assertArrayEquals(
          dense.minimizer(new double[2], queries), merged.minimizer(new double[2], queries), 1e-10);
    }
  }

  @Test
  void leavingOneOutLeavesTheOtherCopiesIn() {
    for (Regression.Options options :
        List.of(Regression.Options.defaults(), Regression.Options.defaults().withIntercept())) {
      Regression merged = engine.regress(repeated, y, KERNEL, 0.01, options);
      Regression dense = engine.regress(apart, y, KERNEL, 0.01, options);
      assertNoted(merged.provenance(), "repeated rows");
      assertDense(dense.provenance());
      assertArrayEquals(dense.leaveOneOutResiduals(), merged.leaveOneOutResiduals(), 1e-9);
      assertArrayEquals(dense.predict(queries), merged.predict(queries), 1e-9);
    }
    assertClose(
        engine.outliers(apart, KERNEL, 0.01, Method.exact()).scores(),
        engine.outliers(repeated, KERNEL, 0.01, Method.exact()).scores(),
        1e-9);
  }

  @Test
  void manyCopiesNeedNoLargeMatrixAndAreExactByDefault() {
    int n = 300_000;
    double[] places = {0, 1, 3, -0.0, 1, 3};
    Points points = Cases.inPlane(IntStream.range(0, n).mapToDouble(i -> places[i % 6]).toArray());
    Scores scores = engine.scores(points, Kernel.laplace(1), 0.1, Method.automatic());
    assertNoted(scores.provenance(), "3 distinct ones among 300000");
    double[] t = Cases.scoresOfT();
    assertClose(
        IntStream.range(0, n).mapToDouble(i -> t[i % 3] * 3 / n).toArray(), scores.values(), 1e-13);
  }
}
