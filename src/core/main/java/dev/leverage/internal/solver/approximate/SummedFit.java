package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.Predictor;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.store.Archive;

/** A fit that keeps no rows, but only what their sums say of the landmarks. */
public final class SummedFit implements Factorization {
  /** Its name in a saved model. */
  public static final String METHOD = "sums";

  private final SumPlan plan;
  private final Posterior posterior;
  private final LandmarkModel model;
  private final double error;

  SummedFit(SumPlan plan, Posterior posterior, LandmarkModel model, double error) {
    this.plan = plan;
    this.posterior = posterior;
    this.model = model;
    this.error = error;
  }

  public static SummedFit read(Archive archive, KernelFunction kernel) {
    return SumPlan.read(archive, kernel)
        .readFit(archive, archive.settings().count("targets", 0, 2));
  }

  @Override
  public void store(Archive archive) {
    archive.settings().put("method", METHOD).put("targets", targets());
    plan.store(archive);
    posterior.store(archive);
  }

  private int targets() {
    return posterior.width() - plan.neighbours();
  }

  public double flopsPerQuery() {
    return plan.flopsPerRow();
  }

  @Override
  public double error() {
    return error;
  }

  @Override
  public double[] explained(Job job, PointSet queries) {
    return model.explained(job, queries);
  }

  @Override
  public ScoreEstimate scores(Job job) {
    throw new IllegalStateException("this fit keeps no rows to score");
  }

  /** The scores of some of the rows that were summed, with the amplitudes that they had then. */
  public HatDiagonal scores(Job job, PointSet rows) {
    HatDiagonal hat = new HatDiagonal(rows.size());
    model.answer(
        job,
        rows.withAmplitudes(null),
        (row, result, i) -> result.storeQuery(i, rows.amplitude(row), hat, row));
    return hat;
  }

  /** The share of these rows at which a query's leverage is too high by more than the accuracy. */
  public double shareInDoubt(Job job, PointSet rows) {
    return (double) model.answer(job, rows.withAmplitudes(null), (row, result, i) -> {}).length
        / rows.size();
  }

  /** The regression on the first target, which is y less {@code mean}. Any second target is 1. */
  public Predictor regression(Job job, double mean) {
    job.log().note(LandmarkPrediction.NO_ESTIMATE);
    double shift = targets() == 2 ? posterior.product(0, 1) / posterior.mass() : 0;
    return new SummedPrediction(this, mean + shift, shift);
  }

  double[] predict(Job job, PointSet queries, double constant, double shift) {
    double[] values = new double[queries.size()];
    model.answer(
        job, queries, (query, result, i) -> values[query] = result.prediction(i, constant, shift));
    return values;
  }
}
