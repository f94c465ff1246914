package dev.leverage;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.density.Ladder;
import dev.leverage.internal.density.Lumps;
import dev.leverage.internal.density.Probes;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import dev.leverage.internal.run.Shuffle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what the user leaves open in a density estimate. It lays a {@link Ladder} along the
 * length scales where they are open, and along λ where they are not.
 */
final class DensityRule {
  static final Kernel KERNEL = Kernel.matern(1.5);

  /** λ over the typical kernel sum. Less adapts the bandwidth more, and adds noise at the peaks. */
  private static final double RIDGE = 0.7;

  /** The smallest such ratio that is tried, which stays clear of rounding. */
  private static final double SMALLEST_RIDGE = 1e-9;

  /** A larger sample is thinned to this size for the search. */
  private static final int MOST_SEARCHED = 3000;

  /** About how many fits a search takes. */
  private static final int TRIALS = 6;

  private final Setup setup;
  private final OptionalDouble lambda;
  private final Method method;
  private final PointSet searched;
  private final Probes probes;
  private final int dimension;
  private final List<String> warnings = new ArrayList<>();

  /** The length scales on rung 0, or null where the user gave them. */
  private final double @Nullable [] scales;

  private DensityRule(Points points, Kernel kernel, OptionalDouble lambda, Method method) {
    boolean open = kernel.lengthScales().length == 0;
    this.lambda = lambda;
    this.method = method;
    setup = new Setup(points, open ? Kernel.matern(kernel.nu(), 1) : kernel);
    dimension = points.dimension();
    searched = thin(setup.points(), method.seed());
    probes = new Probes(searched, method.seed());
    scales = open ? referenceScales() : null;
  }

  static Fit fit(
      Dispatcher dispatcher, Points points, Kernel kernel, OptionalDouble lambda, Method method) {
    kernel.requireStationary("a density");
    lambda.ifPresent(Setup::checkLambda);
    if (lambda.isPresent() && kernel.lengthScales().length > 0) {
      return Fit.of(dispatcher, points, kernel, lambda.getAsDouble(), method);
    }
    DensityRule rule = new DensityRule(points, kernel, lambda, method);
    return dispatcher.run(
        method.flops(rule.setup.points()) + TRIALS * method.flops(rule.trialPoints(rule.kernel(0))),
        job -> {
          double rung = rule.search(job);
          Setup chosen = new Setup(points, rule.kernel(rung));
          Problem problem = chosen.problem(rule.lambda(job.member(true), rung, chosen.points()));
          return new Fit(dispatcher, job, chosen, problem, method);
        });
  }

  /** Unequal weights may be those of a grid, whose order a random subset would destroy. */
  private static PointSet thin(PointSet points, long seed) {
    if (points.size() <= MOST_SEARCHED || !Probes.hasEqualWeights(points)) {
      return points;
    }
    int[] order = Shuffle.indices(points.size(), new SplittableRandom(seed));
    return points.select(Arrays.copyOf(order, MOST_SEARCHED));
  }

  /** About right for normal points. */
  private double[] referenceScales() {
    double[] spreads = probes.spreads();
    double factor = 2.5 * Math.pow(probes.mostNeighbours(searched), -1.0 / (dimension + 4));
    double[] deviations = setup.points().deviations();
    for (int c = 0; c < dimension; c++) {
      if (deviations[c] == 0) {
        warnings.add(
            "feature "
                + (c + 1)
                + " is constant, so the points have no density and the estimate's scale is arbitrary");
      }
      spreads[c] = factor * (spreads[c] > 0 ? spreads[c] : deviations[c] > 0 ? deviations[c] : 1);
    }
    return spreads;
  }

  /** Returns the rung for all the points. */
  private double search(Job job) {
    int highest =
        scales != null ? Integer.MAX_VALUE : (int) (Math.log(RIDGE / SMALLEST_RIDGE) / ridgeStep());
    int[] done = {0};
    Ladder ladder =
        new Ladder(
            rung -> {
              job.progress("choosing the smoothing", 1 - Math.exp(-2.0 * done[0]++ / TRIALS));
              return trial(job.member(true), rung);
            },
            scales != null ? Integer.MIN_VALUE : 0,
            highest,
            Math.min(Probes.enoughNeighbours(dimension), probes.mostNeighbours(searched) / 4));
    job.note(
        (scales == null ? "lambda" : lambda.isEmpty() ? "length scale and lambda" : "length scale")
            + " chosen where the estimate is steadiest, with seed "
            + method.seed());
    setup.notes().forEach(job::note);
    warnings.forEach(job::warn);
    // The best bandwidth falls like n^(-1 / (d + 4)).
    double beyond = Math.log(thinning(searched)) / (dimension + 4) / Ladder.STEP;
    return Math.min(highest, ladder.choice(dimension) + beyond);
  }

  private Ladder.Trial trial(Job job, int rung) {
    Kernel kernel = kernel(rung);
    double tried = lambda(job, rung, searched);
    double mu = setup.ridge(tried) / thinning(searched);
    PointSet points = trialPoints(kernel);
    Problem problem = new Problem(points, kernel.function(dimension), mu, tried);
    Method by = points.size() <= MOST_SEARCHED ? Method.exact() : method;
    try (Arena arena = job.arena()) {
      double[] explained =
          Fit.explained(job, by.fit(job, arena, problem), problem, probes.points());
      return new Ladder.Trial(
          Fit.logDensities(job, kernel.spectrum(dimension), tried, explained),
          probes.neighbours(explained, mu));
    }
  }

  /** Only where the rule sets both is the bandwidth known to be about the length scale. */
  private PointSet trialPoints(Kernel kernel) {
    return scales != null && lambda.isEmpty()
        ? Lumps.of(searched, kernel.lengthScales())
        : searched;
  }

  private Kernel kernel(double rung) {
    double factor = Math.exp(-rung * Ladder.STEP);
    return scales == null
        ? setup.kernel()
        : setup.kernel().withLengthScales(Arrays.stream(scales).map(l -> l * factor).toArray());
  }

  private double lambda(Job job, double rung, PointSet points) {
    if (lambda.isPresent()) {
      return lambda.getAsDouble();
    }
    double sum = probes.kernelSum(job, kernel(rung).function(dimension), points) * thinning(points);
    double ratio = scales != null ? RIDGE : RIDGE * Math.exp(-rung * ridgeStep());
    return ratio * sum / setup.ridge(1);
  }

  /**
   * The fall of log λ on each rung. The bandwidth goes like λ^(a / d), where there is a power law.
   */
  private double ridgeStep() {
    double exponent =
        setup.kernel().spectrum(dimension).powerLaw().map(law -> law.exponent()).orElse(0.0);
    return Math.min(dimension / exponent, 6) * Ladder.STEP;
  }

  private double thinning(PointSet points) {
    return (double) setup.points().size() / points.size();
  }
}
