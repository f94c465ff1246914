package dev.leverage.internal.task;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.LinearFunction;
import dev.leverage.internal.model.Predictor;
import dev.leverage.internal.model.RidgeFit;
import dev.leverage.internal.model.Scaling;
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
 * @param function predicts the target divided by {@code unit}, at placed points
 * @param unit a power of two that keeps the targets' squares within the range of a double
 * @param landmarks the user's rows that are landmarks
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record RidgeRegression(
    Dispatcher dispatcher,
    Scaling scaling,
    Predictor function,
    double unit,
    int dimension,
    int[] landmarks,
    @Nullable LeaveOneOut leaveOneOut,
    KernelSpec kernel,
    JobReport report) {
  /** What is fitted, and how. */
  public record Settings(SolverChoice choice, boolean intercept, boolean leaveOneOut) {
    TrainingSet trainingSet(Dispatcher dispatcher, WeightedPoints points, KernelSpec kernel) {
      return new TrainingSet(dispatcher, points, intercept ? kernel.withIntercept() : kernel);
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
    TrainingSet data = settings.trainingSet(dispatcher, points, kernel);
    return fit(dispatcher, data, y, settings.choice().solver(data, lambda), settings);
  }

  static RidgeRegression fit(
      Dispatcher dispatcher, TrainingSet data, double[] targets, Solver solver, Settings settings) {
    double largest = Arrays.stream(data.gather(targets)).map(Math::abs).max().orElseThrow();
    int exponent = Math.getExponent(largest);
    double unit = largest == 0 || Math.abs(exponent) < 100 ? 1 : Math.scalb(1.0, exponent);
    double[] y = unit == 1 ? targets : Arrays.stream(targets).map(t -> t / unit).toArray();
    return dispatcher.run(
        solver.regressionCost(),
        job -> {
          RidgeFit fit =
              solver.regress(job, data.gather(y), settings.intercept(), settings.leaveOneOut());
          HatDiagonal hat = fit.hat();
          return new RidgeRegression(
              dispatcher,
              data.scaling(),
              fit.function(),
              unit,
              data.points().dimension(),
              Arrays.stream(fit.landmarks()).map(data::row).toArray(),
              hat == null ? null : LeaveOneOut.of(job, data, y, unit, fit, hat),
              data.usedKernel(),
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
    TrainingSet whole = new TrainingSet(dispatcher, points, kernel);
    ScoresTask.RowScores scores =
        ScoresTask.run(dispatcher, whole, SolverChoice.EXACT.solver(whole, 0));
    ImportanceSample sample = ImportanceSample.withReplacement(scores.values(), size, seed);
    double[] given = points.weights();
    double[] weights = new double[y.length];
    for (int k = 0; k < sample.rows().length; k++) {
      int row = sample.rows()[k];
      weights[row] = sample.weights()[k] * (given == null ? 1 : given[row]);
    }
    TrainingSet drawn =
        new TrainingSet(dispatcher, new WeightedPoints(points.set(), weights), kernel);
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
    PointSet placed = scaling.place(queries);
    return LeaveOneOut.times(
        unit,
        dispatcher.run(
            Cost.of(function.flopsPerQuery() * queries.size()), job -> function.at(job, placed)));
  }

  public double constant() {
    return unit * function.constant();
  }

  /** The slopes of a linear function. */
  public double[] slopes() {
    if (!(function instanceof LinearFunction linear)) {
      throw new IllegalStateException("only a linear kernel has a coefficient for each coordinate");
    }
    return LeaveOneOut.times(unit, linear.slopes());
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
