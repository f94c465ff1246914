package dev.leverage;

import dev.leverage.internal.run.HatDiagonal;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.RidgeFit;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What a regression says of its own points. */
final class InSample {
  private final double[] fitted;
  private final double[] leaveOneOut;
  private final double effectiveDimension;
  private final double leaveOneOutError;
  private final double gcv;

  InSample(Job job, Setup setup, double[] y, RidgeFit fit, HatDiagonal hat) {
    double[] residuals = finite(fit.residuals());
    double[] complements = hat.complements();
    double[] left = new double[residuals.length];
    Arrays.setAll(left, i -> complements[i] > 0 ? residuals[i] / complements[i] : Double.NaN);
    if (Arrays.stream(left).anyMatch(Double::isNaN)) {
      job.warn(
          "a row of score 1 has no leave-one-out residual: the other rows do not determine its prediction");
    }
    double[] targets = setup.gather(y);
    // A row of weight 0 is left out already.
    double[] idle = finite(fit.function().at(job, setup.idlePoints()));
    double[] idleTargets = setup.gatherIdle(y);
    fitted = setup.spread(difference(targets, residuals), idle);
    leaveOneOut = setup.spread(left, difference(idleTargets, idle));
    effectiveDimension = Arrays.stream(hat.scores()).sum();
    leaveOneOutError = meanSquare(setup, left, 1);
    gcv = meanSquare(setup, residuals, Arrays.stream(complements).average().orElseThrow());
  }

  static double[] finite(double[] predictions) {
    if (!Arrays.stream(predictions).allMatch(Double::isFinite)) {
      throw new IllegalArgumentException(
          "the regression overflows a double: scale the targets down");
    }
    return predictions;
  }

  private static double[] difference(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] - b[i]).toArray();
  }

  private static double meanSquare(Setup setup, double[] values, double divisor) {
    return setup
        .points()
        .weightedMean(Arrays.stream(values).map(r -> Math.pow(r / divisor, 2)).toArray());
  }

  double[] fitted() {
    return fitted;
  }

  double[] leaveOneOut() {
    return leaveOneOut;
  }

  double effectiveDimension() {
    return effectiveDimension;
  }

  double leaveOneOutError() {
    return leaveOneOutError;
  }

  double gcv() {
    return gcv;
  }
}
