package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.Predictor;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.store.Archive;

/**
 * The constant, plus the fit of the first target, less {@code shift} times the fit of the second.
 */
public record LandmarkPrediction(LandmarkFactorization fit, double constant, double shift)
    implements Predictor {
  static final String NO_ESTIMATE =
      "that error is of the hat values: the predictions have no estimate of their own";

  @Override
  public double flopsPerQuery() {
    return fit.flopsPerQuery();
  }

  @Override
  public double[] at(Job job, PointSet queries) {
    return fit.answers(job, queries, (result, i) -> result.prediction(i, constant, shift));
  }

  @Override
  public void store(Archive archive) {
    fit.problem().store(archive);
    fit.store(archive);
    archive.settings().put("constant", constant).put("shift", shift);
  }

  public static LandmarkPrediction read(Archive archive, KernelFunction kernel) {
    return new LandmarkPrediction(
        new LandmarkFactorization(Problem.read(archive, kernel), archive),
        archive.settings().number("constant"),
        archive.settings().number("shift"));
  }
}
