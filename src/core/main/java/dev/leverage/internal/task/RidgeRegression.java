package dev.leverage.internal.task;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.LinearFunction;
import dev.leverage.internal.model.Predictor;
import dev.leverage.internal.model.RidgeFit;
import dev.leverage.internal.random.ImportanceSample;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.solver.Solver;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A fitted regression, which predicts for as long as its dispatcher is open.
 *
 * @param landmarks the user's rows that are landmarks
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record RidgeRegression(
    Dispatcher dispatcher,
    Predictor function,
    int dimension,
    int[] landmarks,
    @Nullable LeaveOneOut leaveOneOut,
    KernelSpec kernel,
    JobReport report) {
  /** What is fitted, and how. */
  public record Settings(SolverChoice choice, boolean intercept, boolean leaveOneOut) {
    TrainingSet trainingSet(WeightedPoints points, KernelSpec kernel) {
      return new TrainingSet(points, intercept ? kernel.withIntercept() : kernel);
    }
  }

  public static RidgeRegression fit(
      Dispatcher dispatcher,
      WeightedPoints points,
      double[] y,
      KernelSpec kernel,
      double lambda,
      Settings settings) {
    Lambda.check(lambda, kernel);
    TrainingSet data = settings.trainingSet(points, kernel);
    return fit(dispatcher, data, y, settings.choice().solver(data, lambda), settings);
  }

  static RidgeRegression fit(
      Dispatcher dispatcher, TrainingSet data, double[] y, Solver solver, Settings settings) {
    return dispatcher.run(
        solver.regressionCost(),
        job -> {
          RidgeFit fit =
              solver.regress(job, data.gather(y), settings.intercept(), settings.leaveOneOut());
          HatDiagonal hat = fit.hat();
          return new RidgeRegression(
              dispatcher,
              fit.function(),
              data.points().dimension(),
              Arrays.stream(fit.landmarks()).map(data::row).toArray(),
              hat == null ? null : LeaveOneOut.of(job, data, y, fit, hat),
              data.kernel(),
              data.report(job));
        });
  }

  /** Least squares on rows drawn by their linear leverage. */
  public static RidgeRegression onSample(
      Dispatcher dispatcher,
      WeightedPoints points,
      double[] y,
      KernelSpec kernel,
      int size,
      long seed) {
    if (!kernel.isLinear()) {
      throw new IllegalArgumentException("least squares takes a linear kernel, not " + kernel);
    }
    TrainingSet whole = new TrainingSet(points, kernel);
    ScoresTask.RowScores scores =
        ScoresTask.run(dispatcher, whole, SolverChoice.EXACT.solver(whole, 0));
    ImportanceSample sample = ImportanceSample.withReplacement(scores.values(), size, seed);
    double[] given = points.weights();
    double[] weights = new double[y.length];
    for (int k = 0; k < sample.rows().length; k++) {
      int row = sample.rows()[k];
      weights[row] = sample.weights()[k] * (given == null ? 1 : given[row]);
    }
    TrainingSet drawn = new TrainingSet(new WeightedPoints(points.set(), weights), kernel);
    Solver solver = SolverChoice.EXACT.linearSolver(drawn, 0, whole);
    // Hat values sum to the rank.
    long rank = Math.round(scores.effectiveDimension());
    long kept = Math.round(ScoresTask.run(dispatcher, drawn, solver).effectiveDimension());
    if (kept < rank) {
      throw new IllegalArgumentException(
          "a sample of "
              + size
              + " rows has rank "
              + kept
              + ", but the matrix has rank "
              + rank
              + ": draw more rows");
    }
    return fit(dispatcher, drawn, y, solver, new Settings(SolverChoice.EXACT, false, false));
  }

  public double[] predict(PointSet queries) {
    return LeaveOneOut.finite(
        dispatcher.run(
            Cost.of(function.flopsPerQuery() * queries.size()), job -> function.at(job, queries)));
  }

  /** The slopes of a linear function. */
  public double[] slopes() {
    if (!(function instanceof LinearFunction linear)) {
      throw new IllegalStateException("only a linear kernel has a coefficient for each coordinate");
    }
    return linear.slopes();
  }

  /** The leave-one-out results, or an error if they were not asked for. */
  public LeaveOneOut requireLeaveOneOut() {
    if (leaveOneOut == null) {
      throw new IllegalStateException(
          "this regression was fitted without leave-one-out residuals: use predict");
    }
    return leaveOneOut;
  }
}
