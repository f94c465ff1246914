package dev.leverage.internal.task;

import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.RidgeFit;
import dev.leverage.internal.runtime.Job;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What a regression says of its own points. The two mean squares count the target in its unit. */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record LeaveOneOut(
    double[] fitted,
    double[] residuals,
    double effectiveDimension,
    double meanSquare,
    double gcv,
    Influence influence) {
  static LeaveOneOut of(
      Job job, TrainingSet data, double[] y, double unit, RidgeFit fit, HatDiagonal hat) {
    double[] residuals = fit.residuals();
    double[] complements = hat.complements();
    double[] left = new double[residuals.length];
    Arrays.setAll(left, i -> complements[i] > 0 ? residuals[i] / complements[i] : Double.NaN);
    if (Arrays.stream(left).anyMatch(Double::isNaN)) {
      job.log()
          .warn(
              "a row of score 1 has no leave-one-out residual: the other rows do not determine its prediction");
    }
    double[] targets = data.gather(y);
    // A row of weight 0 is left out already.
    double[] idle = fit.function().at(job, data.idleQueries());
    double[] idleTargets = data.gatherIdle(y);
    return new LeaveOneOut(
        times(unit, data.spread(difference(targets, residuals), idle)),
        Arrays.stream(data.spread(left, difference(idleTargets, idle)))
            .map(r -> unit * r)
            .toArray(),
        Arrays.stream(hat.scores()).sum(),
        meanSquare(data, left, 1),
        meanSquare(data, residuals, Arrays.stream(complements).average().orElseThrow()),
        new Influence(data, hat, residuals, unit));
  }

  /** Predictions in the user's unit. */
  static double[] times(double unit, double[] values) {
    double[] predictions = Arrays.stream(values).map(value -> unit * value).toArray();
    if (!Arrays.stream(predictions).allMatch(Double::isFinite)) {
      throw new IllegalArgumentException(
          "the regression overflows a double: scale the targets down");
    }
    return predictions;
  }

  private static double[] difference(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] - b[i]).toArray();
  }

  private static double meanSquare(TrainingSet data, double[] values, double divisor) {
    return data.points()
        .weightedMean(Arrays.stream(values).map(r -> Math.pow(r / divisor, 2)).toArray());
  }
}
