package dev.leverage.internal.task;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.model.KernelExpansion;
import dev.leverage.internal.model.LinearFunction;
import dev.leverage.internal.model.LinearVariance;
import dev.leverage.internal.model.RidgeFit;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Resident;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;
import dev.leverage.internal.solver.approximate.LandmarkFactorization;
import dev.leverage.internal.solver.approximate.LandmarkPrediction;
import dev.leverage.internal.solver.approximate.LandmarkVariance;
import dev.leverage.internal.solver.exact.ExactVariance;
import dev.leverage.internal.store.Archive;

/** Turns a saved model's method back into what answers its queries. */
public final class SavedFits {
  private SavedFits() {}

  /** What {@link Factorization#store} stored. An exact fit is factored anew. */
  public static Resident<Factorization> factorization(
      Dispatcher dispatcher, Problem problem, Archive archive) {
    switch (archive.settings().text("method")) {
      case "exact" -> {
        Solver solver = SolverChoice.EXACT.solver(problem);
        return dispatcher.run(solver.cost(), job -> solver.keep(dispatcher, job));
      }
      case "approximate" -> {
        LandmarkFactorization fit = new LandmarkFactorization(problem, archive);
        return dispatcher.query(
            0,
            Cost.of(0),
            job ->
                new Resident<>(
                    dispatcher, job, Cost.of(0), fit.flopsPerQuery(), (any, arena) -> fit));
      }
      default -> throw archive.settings().wrong("method");
    }
  }

  /** What {@link Predictor#store} stored, and {@link Variance#store} if it is asked for. */
  static RidgeFit regression(Placement placement, Archive archive, boolean variance) {
    String method = archive.settings().text("method");
    if (placement.kernel().isStationary() == method.equals("linear")) {
      throw archive.settings().wrong("method");
    }
    switch (method) {
      case "linear" -> {
        LinearFunction function = LinearFunction.read(archive, placement.dimension());
        return new RidgeFit(
            function, variance ? LinearVariance.read(archive, function.origin()) : null);
      }
      case "expansion" -> {
        KernelFunction kernel = placement.function();
        return new RidgeFit(
            KernelExpansion.read(archive, kernel),
            variance ? ExactVariance.read(archive, kernel) : null);
      }
      case "approximate" -> {
        LandmarkPrediction function = LandmarkPrediction.read(archive, placement.function());
        return new RidgeFit(
            function, variance ? LandmarkVariance.read(archive, function.fit()) : null);
      }
      default -> throw archive.settings().wrong("method");
    }
  }
}
