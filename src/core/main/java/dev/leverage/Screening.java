package dev.leverage;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.Fitted;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import dev.leverage.internal.run.Surprise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Leads a request for outliers to its fits. All comparisons are of {@link Surprise}. */
final class Screening {
  static final Kernel KERNEL = Kernel.laplace().standardized();
  static final double LAMBDA = 0.01;

  /** The share of the rows that the second fit keeps. */
  private static final double KEPT = 0.8;

  /**
   * The first fit's lambda is this many times the second's. A cluster explains itself once its
   * share of the rows passes lambda, so only a blunt fit sees that a large one lies apart.
   */
  private static final double BLUNTER = 100;

  /** Surprises this close differ by rounding alone. */
  private static final double TIE = 1e-10;

  /** The p-value at or below which a query is flagged. */
  private static final double LEVEL = 0.01;

  private final Dispatcher dispatcher;
  private final Setup setup;
  private final Problem problem;
  private final Method method;

  Screening(Dispatcher dispatcher, Points points, Kernel kernel, double lambda, Method method) {
    kernel.requireStationary("ranking outliers");
    Setup.checkLambda(lambda);
    this.dispatcher = dispatcher;
    this.setup = new Setup(points, kernel);
    this.problem = setup.problem(lambda);
    this.method = method.decidedFor(problem.size(), setup.notes()::add);
  }

  /** A cluster of outliers explains itself, so a second fit leaves out the most surprising rows. */
  Outliers ofOwnRows() {
    return dispatcher.run(
        2 * method.flops(problem.points()),
        job -> {
          Problem blunt = setup.problem(BLUNTER * problem.lambda());
          double[] first = surprise(job.aside(), blunt, List.of()).get(0);
          int[] order = Surprise.falling(first);
          int cut = cut(PointSet.gather(first, order));
          int[] dropped = Arrays.stream(order, 0, cut).sorted().toArray();
          int[] kept = Arrays.stream(order, cut, order.length).sorted().toArray();
          PointSet points = problem.points();
          List<double[]> parts =
              surprise(
                  job,
                  new Problem(
                      points.select(kept), problem.kernel(), problem.mu(), problem.lambda()),
                  List.of(points.select(dropped), setup.idlePoints()));
          double[] own = new double[order.length];
          PointSet.scatter(parts.get(0), kept, own);
          PointSet.scatter(parts.get(1), dropped, own);
          long varying = Arrays.stream(points.deviations()).filter(s -> s > 0).count();
          double fence = Surprise.fence(own, (int) Math.max(1, varying));
          job.note("flagged above the score " + leverage(fence));
          double[] all = setup.spread(own, parts.get(2));
          return result(job, all, i -> all[i] > fence, null);
        });
  }

  /** How many of these falling values to set aside. Equal rows stay on one side. */
  private static int cut(double[] falling) {
    int n = falling.length;
    IntPredicate splitsTie = k -> k > 0 && k < n && falling[k - 1] - falling[k] < TIE;
    int before = n - (int) Math.ceil(KEPT * n);
    int after = before;
    while (splitsTie.test(after)) {
      after++;
    }
    while (splitsTie.test(before)) {
      before--;
    }
    return after <= n / 2 ? after : before;
  }

  Outliers ofQueries(Points queries) {
    PointSet at = queries.asQueries(problem.points().dimension());
    return dispatcher.run(
        method.flops(problem.points()),
        job -> {
          List<double[]> parts = surprise(job, problem, List.of(at));
          double[] pValues = Surprise.pValues(parts.get(0), parts.get(1));
          double level = Math.max(LEVEL, 1.0 / (problem.size() + 1));
          job.note("flagged at a p-value of " + level + " or less");
          return result(job, parts.get(1), i -> pValues[i] <= level, pValues);
        });
  }

  /**
   * The surprise of each fitted point when it is left out, and then that of each set of queries.
   */
  private List<double[]> surprise(Job job, Problem fitOf, List<PointSet> queries) {
    try (Arena arena = job.arena()) {
      Fitted fitted = method.fit(job, arena, fitOf);
      List<double[]> parts = new ArrayList<>();
      for (PointSet at : queries) {
        parts.add(Surprise.ofQueries(fitted.explained(job, at.withAmplitudes(null))));
      }
      parts.add(0, Surprise.leftOut(fitOf, fitted.scores(job)));
      return parts;
    }
  }

  private double leverage(double surprise) {
    return Surprise.residual(surprise) * setup.kernel().variance() / problem.lambda();
  }

  private Outliers result(
      Job job, double[] surprise, IntPredicate flagged, double @Nullable [] pValues) {
    int[] order = Surprise.falling(surprise);
    int[] ranks = new int[order.length];
    boolean[] flags = new boolean[order.length];
    for (int i = 0; i < order.length; i++) {
      ranks[order[i]] = i + 1;
      flags[i] = flagged.test(i);
    }
    return new Outliers(
        Arrays.stream(surprise).map(this::leverage).toArray(),
        ranks,
        flags,
        pValues,
        setup.kernel(),
        problem.lambda(),
        setup.provenance(job));
  }
}
