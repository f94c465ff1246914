package dev.leverage.internal.task.outliers;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;
import dev.leverage.internal.task.KernelFamily;
import dev.leverage.internal.task.KernelSpec;
import dev.leverage.internal.task.Lambda;
import dev.leverage.internal.task.SolverChoice;
import dev.leverage.internal.task.TrainingSet;
import dev.leverage.internal.task.WeightedPoints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ranks and flags the rows that the others explain least. All comparisons are of {@link
 * Outlyingness}.
 */
public final class OutlierDetector {
  /** The kernel and lambda where the user gives none. */
  public static final KernelSpec KERNEL =
      new KernelSpec(new KernelFamily.MaternFamily(0.5), new double[0], KernelSpec.Units.ROBUST);

  public static final double LAMBDA = 0.01;

  /** The rows in the user's order. Only queries have p-values. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  public record Ranking(
      double[] scores,
      int[] ranks,
      boolean[] flags,
      double @Nullable [] pValues,
      KernelSpec kernel,
      double lambda,
      JobReport report) {}

  /** The share of the rows that the second fit keeps. */
  private static final double KEPT = 0.8;

  /**
   * The first fit's lambda is this many times the second's. A cluster explains itself once its
   * share of the rows passes lambda, so only a blunt fit sees that a large one lies apart.
   */
  private static final double BLUNTER = 100;

  /** Values this close differ by rounding alone. */
  private static final double TIE = 1e-10;

  /** The p-value at or below which a query is flagged. */
  private static final double LEVEL = 0.01;

  /** A query that would move by fewer standard deviations than this is not scored again. */
  private static final double SMALLEST_MOVE = 0.02;

  private final Dispatcher dispatcher;
  private final TrainingSet data;
  private final Problem problem;
  private final SolverChoice choice;

  public OutlierDetector(
      Dispatcher dispatcher,
      WeightedPoints points,
      KernelSpec kernel,
      double lambda,
      SolverChoice choice) {
    kernel.requireStationary("ranking outliers");
    Lambda.check(lambda);
    this.dispatcher = dispatcher;
    this.data = new TrainingSet(dispatcher, points, kernel);
    this.problem = data.problem(lambda);
    this.choice = choice.decidedFor(data);
  }

  /** A cluster of outliers explains itself, so a second fit leaves out the most outlying rows. */
  public Ranking ofOwnRows() {
    return dispatcher.run(
        choice.solver(problem).cost().times(2),
        job -> {
          Problem blunt = data.problem(BLUNTER * problem.lambda());
          double[] first = outlyingness(job.aside(), blunt, List.of()).get(0);
          int[] order = Outlyingness.falling(first);
          int cut = cut(PointSet.gather(first, order));
          int[] dropped = Arrays.stream(order, 0, cut).sorted().toArray();
          int[] kept = Arrays.stream(order, cut, order.length).sorted().toArray();
          PointSet points = problem.points();
          List<double[]> parts =
              outlyingness(
                  job,
                  problem.withPoints(points.select(kept)),
                  List.of(points.select(dropped), data.idlePoints()));
          double[] own = new double[order.length];
          PointSet.scatter(parts.get(0), kept, own);
          PointSet.scatter(parts.get(1), dropped, own);
          long varying = Arrays.stream(points.deviations()).filter(s -> s > 0).count();
          double fence = Outlyingness.fence(own, (int) Math.max(1, varying));
          job.log().note("flagged above the score " + leverage(fence));
          double[] all = data.spread(own, parts.get(2));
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

  /**
   * A p-value needs the query to be treated as the clean rows are. They helped to set the scaling,
   * so the query is also scored as if it had, and the larger of its two p-values counts.
   */
  public Ranking ofQueries(PointSet queries) {
    PointSet at = data.scaling().place(queries);
    double[] units = data.scaling().units();
    double[][] columns = new double[units.length][at.size()];
    int[] moved = IntStream.range(0, at.size()).filter(i -> move(at, i, units, columns)).toArray();
    PointSet included = new PointSet(columns, null).select(moved);
    Solver solver = choice.solver(problem);
    return dispatcher.run(
        solver.cost().plus(Cost.of(solver.queryFlops() * at.size())),
        job -> {
          List<double[]> parts = outlyingness(job, problem, List.of(at, included));
          double[] least = parts.get(1).clone();
          for (int k = 0; k < moved.length; k++) {
            least[moved[k]] = Math.min(least[moved[k]], parts.get(2)[k]);
          }
          double[] pValues = Outlyingness.pValues(parts.get(0), least);
          double level = Math.max(LEVEL, 1.0 / (problem.size() + 1));
          job.log().note("flagged at a p-value of " + level + " or less");
          return result(job, parts.get(1), i -> pValues[i] <= level, pValues);
        });
  }

  /**
   * Stores query i as if the scaling had been learnt from it too, and tells whether that matters.
   */
  private boolean move(PointSet at, int i, double[] units, double[][] into) {
    double[] query = at.point(i);
    double[] included = data.scaling().asIfIncluded(query);
    double squares = 0;
    for (int c = 0; c < query.length; c++) {
      into[c][i] = included[c];
      squares += Math.pow((included[c] - query[c]) / units[c], 2);
    }
    return Math.sqrt(squares) > SMALLEST_MOVE;
  }

  /**
   * The outlyingness of each fitted point when it is left out, and then that of each set of
   * queries.
   */
  private List<double[]> outlyingness(Job job, Problem fitOf, List<PointSet> queries) {
    try (Arena arena = job.arena()) {
      Factorization fitted = choice.solver(fitOf).fit(job, arena);
      List<double[]> parts = new ArrayList<>();
      for (PointSet at : queries) {
        parts.add(Outlyingness.ofQueries(fitted.explained(job, at.withAmplitudes(null))));
      }
      parts.add(0, Outlyingness.leftOut(fitOf, fitted.scores(job).hat()));
      return parts;
    }
  }

  private double leverage(double outlyingness) {
    return Outlyingness.residual(outlyingness) * data.kernel().variance() / problem.lambda();
  }

  private Ranking result(
      Job job, double[] outlyingness, IntPredicate flagged, double @Nullable [] pValues) {
    int[] order = Outlyingness.falling(outlyingness);
    int[] ranks = new int[order.length];
    boolean[] flags = new boolean[order.length];
    for (int i = 0; i < order.length; i++) {
      ranks[order[i]] = i + 1;
      flags[i] = flagged.test(i);
    }
    return new Ranking(
        Arrays.stream(outlyingness).map(this::leverage).toArray(),
        ranks,
        flags,
        pValues,
        data.usedKernel(),
        problem.lambda(),
        data.report(job));
  }
}
