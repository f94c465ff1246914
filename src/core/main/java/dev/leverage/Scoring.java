package dev.leverage;

import dev.leverage.internal.approximate.Bounds;
import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.exact.ExactScores;
import dev.leverage.internal.exact.Factor;
import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.Fitted;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import java.util.List;

/** Leads a request for scores to its algorithm. */
final class Scoring {
  private Scoring() {}

  static Scores compute(
      Dispatcher dispatcher, Points points, Kernel kernel, double lambda, Method method) {
    if (kernel.isLinear()) {
      return Linear.scores(dispatcher, points, kernel, lambda, method);
    }
    Setup.checkLambda(lambda);
    Setup setup = new Setup(points, kernel);
    Problem problem = setup.problem(lambda);
    return dispatcher.run(
        method.flops(problem.points()), job -> compute(job, setup, problem, method));
  }

  static Scores compute(Job job, Setup setup, Problem problem, Method method) {
    if (method.width() > 0) {
      Bounds bounds = bound(job, problem, method);
      return new Scores(
          setup.spread(bounds.scores()),
          new Scores.Accuracy(
              bounds.rank(),
              bounds.width(),
              setup.spread(bounds.lower()),
              setup.spread(bounds.upper())),
          setup.kernel(),
          setup.provenance(job));
    }
    try (Arena arena = job.arena()) {
      Fitted fitted = method.fit(job, arena, problem);
      double[] values = setup.spread(fitted.scores(job).scores());
      return new Scores(
          values,
          new Scores.Accuracy(fitted.rank(), Math.max(fitted.error(), job.rounding()), null, null),
          setup.kernel(),
          setup.provenance(job));
    }
  }

  /** Exact scores of many problems, side by side where each is too small to fill the device. */
  static List<Scores> batch(
      Dispatcher dispatcher, List<Points> problems, Kernel kernel, double lambda) {
    if (kernel.isLinear()) {
      return problems.stream()
          .map(points -> compute(dispatcher, points, kernel, lambda, Method.exact()))
          .toList();
    }
    Setup.checkLambda(lambda);
    double flops =
        problems.stream().mapToDouble(points -> Method.exact().flops(points.set())).sum();
    double largest =
        problems.stream()
            .mapToDouble(
                points -> (double) points.size() * (points.size() + points.dimension() + 24))
            .max()
            .orElse(0);
    Scores[] results = new Scores[problems.size()];
    return dispatcher.run(
        flops,
        job -> {
          boolean together = job.fits(largest * job.lanesFor(results.length)) && largest < 1e7;
          Job.Task task =
              (lane, k) -> {
                try {
                  Setup setup = new Setup(problems.get(k), kernel);
                  results[k] =
                      compute(job.member(!together), setup, setup.problem(lambda), Method.exact());
                } catch (IllegalArgumentException e) {
                  throw new IllegalArgumentException(
                      "problem " + (k + 1) + ": " + e.getMessage(), e);
                }
              };
          if (together) {
            job.forEach("scoring", results.length, task);
          } else {
            for (int k = 0; k < results.length; k++) {
              job.progress("scoring", (double) k / results.length);
              task.run(0, k);
            }
          }
          return List.of(results);
        });
  }

  private static Bounds bound(Job job, Problem problem, Method method) {
    double tolerance = method.width();
    int n = problem.size();
    boolean exactFits = job.fits(Factor.doubles(problem, job.backend().limits()));
    // Growing to m landmarks and bounding takes about 7 n m^2 flops, so by n / 5 it has cost 40% of
    // the exact method.
    int most = exactFits ? n / 5 : n;
    if (most >= 32 || !exactFits) {
      Bounds bounds = Bounds.within(job, problem, tolerance, most, method.seed());
      if (bounds.width() <= tolerance) {
        job.note("bounded with " + bounds.rank() + " landmarks and seed " + method.seed());
        return bounds;
      }
      if (!exactFits) {
        throw new ToleranceException(
            tolerance,
            bounds.width(),
            "with "
                + bounds.rank()
                + " landmarks, and the exact method does not fit. A smoother kernel or a larger lambda closes them sooner; --method approximate needs none");
      }
    }
    job.note("exact, which is cheaper here than closing the bounds with landmarks");
    Bounds bounds = Bounds.around(ExactScores.compute(job, problem).scores(), job.rounding());
    if (bounds.width() > tolerance) {
      throw new ToleranceException(
          tolerance,
          bounds.width(),
          "by the exact method, where rounding limits them. A larger lambda loses less");
    }
    return bounds;
  }
}
