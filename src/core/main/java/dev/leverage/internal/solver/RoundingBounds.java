package dev.leverage.internal.solver;

import dev.leverage.ToleranceException;
import dev.leverage.internal.model.ScoreBounds;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Job;
import java.util.Arrays;

/** An exact solver's scores, with the bounds that rounding leaves around them. */
public record RoundingBounds(Solver exact, double tolerance) implements Solver {
  @Override
  public Cost cost() {
    return exact.cost();
  }

  @Override
  public double doubles(Job job) {
    return exact.doubles(job);
  }

  @Override
  public ScoreEstimate scores(Job job) {
    ScoreEstimate estimate = exact.scores(job);
    double[] scores = estimate.values();
    double slack = 4 * (estimate.error() + Problem.EPSILON * (2 + Math.sqrt(scores.length)));
    ScoreBounds bounds =
        new ScoreBounds(
            Arrays.stream(scores).map(h -> Math.max(0, h * (1 - slack))).toArray(),
            Arrays.stream(scores).map(h -> Math.min(1, h * (1 + slack))).toArray());
    if (bounds.width() > tolerance) {
      throw new ToleranceException(
          tolerance,
          bounds.width(),
          "by the exact method, where rounding limits them. A larger lambda loses less");
    }
    return new ScoreEstimate(estimate.hat(), 0, bounds.width(), bounds);
  }
}
