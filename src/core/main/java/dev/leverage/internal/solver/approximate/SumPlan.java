package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.store.Archive;
import java.util.List;

/**
 * All that is fixed before a table is summed part by part: the landmarks, the ridge, and the error
 * that they will have. It holds no rows.
 */
public final class SumPlan {
  private final Problem problem;
  private final Geometry geometry;
  private final NearLandmarks landmarks;
  private final ErrorSize stated;
  private final double accuracy;
  private final long rows;

  SumPlan(
      Problem problem,
      Geometry geometry,
      NearLandmarks landmarks,
      ErrorSize stated,
      double accuracy,
      long rows) {
    this.problem = problem;
    this.geometry = geometry;
    this.landmarks = landmarks;
    this.stated = stated;
    this.accuracy = accuracy;
    this.rows = rows;
  }

  public static SumPlan read(Archive archive, KernelFunction kernel) {
    Problem problem = Problem.readWithoutPoints(archive, kernel);
    Geometry geometry = Geometry.read(archive, problem);
    return new SumPlan(
        problem,
        geometry,
        new NearLandmarks(geometry, archive, kernel.dimension()),
        ErrorSize.read(archive),
        archive.settings().number("accuracy", 0, 1),
        archive.settings().whole("rows"));
  }

  public void store(Archive archive) {
    archive.settings().put("lambda", problem.lambda()).put("rows", rows).put("accuracy", accuracy);
    problem.store(archive);
    stated.store(archive);
    geometry.store(archive);
    landmarks.store(archive);
  }

  /** The work for each row of a sum, or for each query. */
  public double flopsPerRow() {
    double k = landmarks.neighbours();
    return k * (2 * k + 3.0 * problem.kernel().dimension() + 40);
  }

  /** The {@link LandmarkSums} of a part of the table, with any targets of its rows. */
  public double[][] sum(Job job, PointSet part, List<double[]> targets) {
    return LandmarkSums.of(
            job,
            problem.withPoints(part),
            targets,
            landmarks,
            landmarks.groupsOfQueries(part),
            null)
        .groups();
  }

  /** The sums of two disjoint parts together. */
  public static double[][] merge(double[][] first, double[][] second) {
    return new LandmarkSums(first).plus(new LandmarkSums(second)).groups();
  }

  /** The fit from the sums of all rows, with a note of its error. */
  public SummedFit solve(Job job, double[][] sums, int targets) {
    Posterior posterior = new Posterior(job, problem, landmarks, new LandmarkSums(sums), targets);
    if (!(posterior.rounding() <= accuracy / 10)) {
      problem.checkRounding(job, posterior.rounding());
    }
    stated.state(job, problem, landmarks.rank(), geometry.seed(), accuracy);
    return fitOf(posterior);
  }

  /** The fit whose posterior was stored beside this plan. */
  SummedFit readFit(Archive archive, int targets) {
    return fitOf(new Posterior(problem, landmarks, archive, targets));
  }

  private SummedFit fitOf(Posterior posterior) {
    return new SummedFit(
        this,
        posterior,
        new LandmarkModel(problem, landmarks, posterior, accuracy),
        stated.median());
  }

  int neighbours() {
    return landmarks.neighbours();
  }
}
