package dev.leverage;

import dev.leverage.internal.approximate.LandmarkRidge;
import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.exact.ExactRidge;
import dev.leverage.internal.exact.Factor;
import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import dev.leverage.internal.run.RidgeFit;
import java.util.Arrays;

/** Leads a request for a regression to its algorithm. */
final class Regressing {
  /** Sampling needs scores only within a small factor, which this many landmarks give. */
  private static final int SCORING_RANK = 256;

  private Regressing() {}

  static Regression compute(
      Dispatcher dispatcher,
      Points points,
      double[] y,
      Kernel kernel,
      double lambda,
      Regression.Options options) {
    if (kernel.isLinear()) {
      return Linear.regress(dispatcher, points, y, kernel, lambda, options);
    }
    Setup.checkLambda(lambda);
    Setup setup = new Setup(points, kernel);
    Problem problem = setup.problem(lambda);
    double[] targets = setup.gather(y);
    int count = options.landmarks();
    boolean exact = count == 0 || count >= problem.size();
    Method method =
        exact ? Method.exact() : Method.approximate(SCORING_RANK).withSeed(options.seed());
    double flops = method.flops(problem.points()) + 4.0 * count * count * problem.size();
    return dispatcher.run(
        flops,
        job -> {
          if (exact) {
            if (count > 0) {
              job.note("exact, since there are no more points than landmarks");
            }
            job.require(
                Factor.doubles(problem, job.backend().limits()),
                "exact regression does not fit for " + problem.size() + " points",
                "Use landmarks (--landmarks M)");
            return new Regression(
                dispatcher,
                job,
                setup,
                y,
                ExactRidge.fit(job, problem, targets, options.intercept(), options.leaveOneOut()),
                new int[0]);
          }
          double[] scores;
          try (Arena arena = job.arena()) {
            Job aside = job.aside();
            scores = method.fit(aside, arena, problem).scores(aside).scores();
          }
          int positive = (int) Arrays.stream(scores).filter(score -> score > 0).count();
          int[] rows = Sample.distinct(scores, Math.min(count, positive), options.seed()).rows();
          job.note(
              rows.length + " landmarks drawn by approximate scores with seed " + options.seed());
          RidgeFit fit =
              LandmarkRidge.fit(
                  job,
                  problem,
                  problem.points().select(rows),
                  targets,
                  options.intercept(),
                  options.leaveOneOut());
          return new Regression(
              dispatcher, job, setup, y, fit, Arrays.stream(rows).map(setup::row).toArray());
        });
  }
}
