package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.RidgeFit;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Near landmarks and the local residual, in time linear in the number of points.
 *
 * @param exact takes over where it is cheaper, unless the user has fixed the landmarks
 */
public record ApproximateSolver(
    Problem problem, LandmarkChoice landmarks, Geometry geometry, @Nullable Solver exact)
    implements Solver {
  public ApproximateSolver {
    PointSet given = landmarks.given();
    int d = problem.points().dimension();
    if (given != null && given.dimension() != d) {
      throw new IllegalArgumentException(
          "the landmarks have " + given.dimension() + " coordinates, but the points have " + d);
    }
  }

  @Override
  public Cost cost() {
    return exact == null ? typicalCost(problem) : cheaper(exact.cost());
  }

  @Override
  public Cost regressionCost() {
    return exact == null ? typicalCost(problem) : cheaper(exact.regressionCost());
  }

  private Cost cheaper(Cost exactCost) {
    return exactCost.flops() <= Planner.leastFlops(problem, landmarks)
        ? exactCost
        : typicalCost(problem);
  }

  /** At a typical rank. A few thousand points cost no more than they do exactly. */
  static Cost typicalCost(Problem problem) {
    return Cost.of(
        Math.min(
            Planner.denseFlops(problem),
            (3e6 + 5e3 * problem.points().dimension()) * problem.size()));
  }

  @Override
  public double queryFlops() {
    return cost().flops() / problem.size();
  }

  @Override
  public double doubles(Job job) {
    return Planner.firstPlans(problem, landmarks, Landmarks.LIMIT).get(1).doubles(job, problem);
  }

  @Override
  public ScoreEstimate scores(Job job) {
    return solve(
        job, Solver::cost, false, List.of(), fit -> fit.scores(job), solver -> solver.scores(job));
  }

  @Override
  public Factorization fit(Job job, Arena arena) {
    // An exact fit is a factor without its inverse, which is half the work.
    return solve(
        job,
        solver -> solver.cost().times(0.5),
        true,
        List.of(),
        fit -> fit,
        solver -> solver.fit(job, arena));
  }

  @Override
  public RidgeFit regress(Job job, double[] y, boolean intercept, boolean diagonal) {
    double mean = intercept ? problem.points().weightedMean(y) : 0;
    double[] centred = Arrays.stream(y).map(value -> value - mean).toArray();
    List<double[]> targets =
        intercept
            ? List.of(centred, DoubleStream.generate(() -> 1).limit(y.length).toArray())
            : List.of(centred);
    return solve(
        job,
        Solver::regressionCost,
        true,
        targets,
        fit -> fit.regression(job, mean, intercept, diagonal),
        solver -> solver.regress(job, y, intercept, diagonal));
  }

  private <T> T solve(
      Job job,
      Function<Solver, Cost> exactCost,
      boolean leftOut,
      List<double[]> targets,
      Function<LandmarkFactorization, T> approximately,
      Function<Solver, T> exactly) {
    double budget =
        exact != null && job.memory().fits(exact.doubles(job))
            ? exactCost.apply(exact).flops()
            : Double.POSITIVE_INFINITY;
    ErrorCheck check = new ErrorCheck(problem, geometry, leftOut);
    Planner.Choice choice = new Planner(job, problem, landmarks, geometry, check).choose(budget);
    if (choice == null) {
      job.log()
          .note(
              "exact, which is cheaper here than the accuracy "
                  + landmarks.accuracy()
                  + " from landmarks");
      return exactly.apply(Objects.requireNonNull(exact));
    }
    return approximately.apply(
        new LandmarkFactorization(
            job, problem, geometry, choice, check, targets, landmarks.accuracy()));
  }
}
