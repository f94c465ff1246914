package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.Predictor;
import dev.leverage.internal.model.RidgeFit;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.List;

/** A fit by a chosen plan, which says how large the errors of its answers are. */
final class LandmarkFactorization implements Factorization {
  private final Problem problem;
  private final Planner.Choice choice;
  private final ErrorCheck check;
  private final double accuracy;
  private final LandmarkFit fit;

  LandmarkFactorization(
      Job job,
      Problem problem,
      Geometry geometry,
      Planner.Choice choice,
      ErrorCheck check,
      List<double[]> targets,
      double accuracy) {
    this.problem = problem;
    this.choice = choice;
    this.check = check;
    this.accuracy = accuracy;
    fit = new LandmarkFit(job, problem, geometry, choice, targets, accuracy);
    checkRounding(job, fit.posterior().rounding());
    Plan plan = choice.plan();
    job.log()
        .note(
            "approximate with "
                + plan.rank()
                + " landmarks and seed "
                + geometry.seed()
                + " at lambda "
                + problem.lambda()
                + ", estimated relative error "
                + choice.error());
    choice.error().warnAbove(accuracy, job, "scores");
  }

  /** Rounding that is far below the aim is not worth a warning. */
  private void checkRounding(Job job, double error) {
    if (!(error <= accuracy / 10)) {
      problem.checkRounding(job, error);
    }
  }

  @Override
  public double error() {
    return choice.error().median();
  }

  @Override
  public ScoreEstimate scores(Job job) {
    return scores(job, new double[0][]);
  }

  private ScoreEstimate scores(Job job, double[][] solutions) {
    HatDiagonal hat = new HatDiagonal(problem.size());
    double rounding = Math.max(fit.score(job, hat, solutions), fit.posterior().rounding());
    checkRounding(job, rounding);
    return new ScoreEstimate(
        hat, choice.plan().rank(), Math.max(choice.error().median(), rounding), null);
  }

  @Override
  public double[] explained(Job job, PointSet queries) {
    double[] explained = new double[queries.size()];
    int[] byPatch =
        fit.answer(job, queries, (query, result, i) -> explained[query] = result.explained(i));
    Cells cells = fit.cells();
    if (explained.length > 0 && (cells == null || cells.count() > 1)) {
      ErrorSize error =
          check.ofQueries(
              job,
              choice.landmarks(),
              cells,
              queries,
              query -> Arrays.binarySearch(byPatch, query) >= 0);
      if (queries.size() > ErrorCheck.QUERY_PROBES) {
        // So few probes seldom meet the worst hundredth, of which the rows' probes have seen more.
        error =
            new ErrorSize(
                error.median(), Math.max(error.percentile99(), choice.error().percentile99()));
      }
      job.log().note("the leverage at the queries has the estimated relative error " + error);
      error.warnAbove(accuracy, job, "leverage at the queries");
    }
    return explained;
  }

  /** The regression on the first target, which is y less {@code mean}. A second target is 1. */
  RidgeFit regression(Job job, double mean, boolean intercept, boolean diagonal) {
    job.log()
        .note("that error is of the hat values: the predictions have no estimate of their own");
    double mass = intercept ? fit.posterior().product(1, 1) : 1;
    if (!(mass > 0)) {
      throw problem.singular();
    }
    double shift = intercept ? fit.posterior().product(0, 1) / mass : 0;
    Predictor function =
        new Prediction(fit, mean + shift, shift, choice.plan().flops(problem) / problem.size());
    if (!diagonal) {
      return new RidgeFit(function, null, new double[0], new int[0]);
    }
    double[][] solutions = new double[intercept ? 2 : 1][problem.size()];
    HatDiagonal hat = scores(job, solutions).hat();
    double[] residuals = solutions[0];
    for (int i = 0; i < residuals.length; i++) {
      double u = intercept ? solutions[1][i] : 0;
      double more = problem.mu() * u * u / mass;
      hat.set(i, hat.scores()[i] + more, hat.complements()[i] - more);
      residuals[i] = problem.mu() * (residuals[i] - shift * u) / problem.points().amplitude(i);
    }
    problem.checkResidual(job, Arrays.stream(hat.complements()).min().orElseThrow());
    return new RidgeFit(function, hat, residuals, new int[0]);
  }

  /** A result holds minus the prediction of each target, and 0 where there is no second one. */
  private record Prediction(LandmarkFit fit, double constant, double shift, double flopsPerQuery)
      implements Predictor {
    @Override
    public double[] at(Job job, PointSet queries) {
      double[] values = new double[queries.size()];
      fit.answer(
          job,
          queries,
          (query, result, i) ->
              values[query] =
                  constant
                      - result.get(i, Patches.TARGETS)
                      + shift * result.get(i, Patches.TARGETS + 1));
      return values;
    }
  }
}
