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
  @Override
  public double flopsPerQuery() {
    return fit.flopsPerQuery();
  }

  /** A result holds minus the prediction of each target, and 0 where there is no second one. */
  @Override
  public double[] at(Job job, PointSet queries) {
    return fit.answers(
        job,
        queries,
        (result, i) ->
            constant - result.get(i, Patches.TARGETS) + shift * result.get(i, Patches.TARGETS + 1));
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
