package dev.leverage.internal.solver.approximate;

import static dev.leverage.testing.Checks.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.BufferPool;
import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Profile;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import dev.leverage.testing.Cases;
import dev.leverage.testing.TestBackend;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The record of one pass, and the model that has nothing else. */
@Tag("backend")
class LandmarkSumsTest {
  private static final int N = 120;

  private final Backend backend = TestBackend.open();
  private final BufferPool pool = new BufferPool(backend);
  private final Job job = new Job(pool, (stage, fraction) -> {}, () -> false);
  private final PointSet points =
      new PointSet(Cases.normal(2, N, 1), new SplittableRandom(2).doubles(N, 0.2, 1).toArray());
  private final PointSet queries = new PointSet(Cases.normal(2, 10, 3), null);
  private final KernelFunction kernel =
      new KernelFunction(Profile.matern(1.5), new double[] {1, 1});
  private final Geometry geometry = new Geometry(points, kernel, 0);
  private final NearLandmarks landmarks = new NearLandmarks(geometry, geometry.landmarks(24), 12);

  @AfterEach
  void close() {
    pool.close();
    backend.close();
  }

  private LandmarkSums sums(double mu, IntPredicate which) {
    PointSet part = points.select(IntStream.range(0, N).filter(which).toArray());
    return LandmarkSums.of(
        job,
        new Problem(part, kernel, mu, mu),
        List.of(),
        landmarks,
        landmarks.groupsOfQueries(part),
        null);
  }

  private double[] variances(double mu, LandmarkSums sums) {
    Problem problem = new Problem(points, kernel, mu, mu);
    Posterior posterior = new Posterior(job, problem, landmarks, sums, 0);
    return Arrays.stream(
            new LandmarkModel(problem, landmarks, posterior, 0.03).explained(job, queries))
        .map(explained -> 1 - explained)
        .toArray();
  }

  @Test
  void partsAddUpToTheWholeHoweverTheRowsAreSplit() {
    assertTrue(landmarks.groups() > 1);
    double[] whole = variances(0.1, sums(0.1, i -> true));
    for (IntPredicate some :
        List.<IntPredicate>of(i -> i % 3 == 0, i -> i == 7, i -> points.column(0)[i] < 0)) {
      assertClose(whole, variances(0.1, sums(0.1, some).plus(sums(0.1, some.negate()))), 1e-9);
    }
  }

  @Test
  void aModelWithoutRowsWarnsOnlyWhereTheyWouldMatter() {
    variances(100, sums(100, i -> true));
    assertEquals(List.of(), job.report().warnings());
    variances(1e-4, sums(1e-4, i -> true));
    assertTrue(job.report().warnings().toString().contains("10 of 10 queries"));
  }
}
