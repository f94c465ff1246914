package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.Predictor;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.store.Archive;

/** As {@link LandmarkPrediction}, for a fit that keeps no rows. */
public record SummedPrediction(SummedFit fit, double constant, double shift) implements Predictor {
  @Override
  public double flopsPerQuery() {
    return fit.flopsPerQuery();
  }

  @Override
  public double[] at(Job job, PointSet queries) {
    return fit.predict(job, queries, constant, shift);
  }

  @Override
  public void store(Archive archive) {
    fit.store(archive);
    archive.settings().put("constant", constant).put("shift", shift);
  }

  public static SummedPrediction read(Archive archive, KernelFunction kernel) {
    return new SummedPrediction(
        SummedFit.read(archive, kernel),
        archive.settings().number("constant"),
        archive.settings().number("shift"));
  }
}
