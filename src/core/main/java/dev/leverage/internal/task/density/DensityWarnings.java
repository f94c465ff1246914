package dev.leverage.internal.task.density;

import dev.leverage.internal.solver.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Warns of a density that is smoothed too little or too much. */
final class DensityWarnings {
  /** The logarithm of the factor by which an estimate may be too low without a warning. */
  private static final double MOST_SHORTFALL = Math.log(3);

  private static final double NORMAL_ENTROPY = Math.log(2 * Math.PI * Math.E) / 2;

  private DensityWarnings() {}

  /**
   * The warnings, which may be none.
   *
   * @param logVariance log k(0)
   * @param explained the fit's explained share at each probe
   * @param logDensities the estimate at each probe
   */
  static List<String> of(
      Problem problem,
      double logVariance,
      Probes probes,
      double[] explained,
      double[] logDensities) {
    List<String> warnings = new ArrayList<>();
    double neighbours = probes.neighbours(explained, problem.mu());
    if (neighbours < Probes.enoughNeighbours(problem.points().dimension())) {
      warnings.add(
          String.format(
              Locale.ROOT,
              "lambda = %s is too small for %d points at this length scale: a typical density rests on only %.1f of them, and can be wrong by a large factor. Use more points, or a larger lambda or length scale",
              problem.lambda(),
              problem.size(),
              neighbours));
    }
    // The largest weight is lambda / (mu k(0)), and the trace is the total in that unit.
    double logTotalWeight =
        Math.log(problem.points().trace())
            + Math.log(problem.lambda())
            - Math.log(problem.mu())
            - logVariance;
    double shortfall =
        logTotalWeight - mostEntropy(probes) - Arrays.stream(logDensities).average().orElseThrow();
    // A constant feature leaves no density to compare with.
    if (shortfall > MOST_SHORTFALL && shortfall < Double.POSITIVE_INFINITY) {
      warnings.add(
          String.format(
              Locale.ROOT,
              "the kernel is too wide for these points: the log density is too low by about %.1f or more on average. Use a smaller length scale or lambda if there are enough points, or else fewer features",
              shortfall));
    }
    return warnings;
  }

  /** The mean of -log p over a law is at most that of the normal law with the same variances. */
  private static double mostEntropy(Probes probes) {
    return Arrays.stream(probes.points().deviations())
        .map(deviation -> Math.log(deviation) + NORMAL_ENTROPY)
        .sum();
  }
}
