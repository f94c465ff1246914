package dev.leverage.internal.task;

import dev.leverage.internal.model.ScoreBounds;
import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.runtime.Lanes;
import dev.leverage.internal.solver.Solver;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The score of each row. */
public final class ScoresTask {
  /** The scores in the user's order, with 0 for rows of weight 0. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  public record RowScores(
      double[] values,
      int rank,
      double error,
      @Nullable ScoreBounds bounds,
      KernelSpec kernel,
      JobReport report) {
    RowScores(TrainingSet data, ScoreEstimate estimate, Job job) {
      this(
          data.spread(estimate.values()),
          estimate.rank(),
          estimate.error(),
          spread(data, estimate.bounds()),
          data.kernel(),
          data.report(job));
    }

    private static @Nullable ScoreBounds spread(TrainingSet data, @Nullable ScoreBounds bounds) {
      return bounds == null
          ? null
          : new ScoreBounds(data.spread(bounds.lower()), data.spread(bounds.upper()));
    }

    public double effectiveDimension() {
      return Arrays.stream(values).sum();
    }
  }

  private ScoresTask() {}

  public static RowScores run(
      Dispatcher dispatcher,
      WeightedPoints points,
      KernelSpec kernel,
      double lambda,
      SolverChoice choice) {
    Lambda.check(lambda, kernel);
    TrainingSet data = new TrainingSet(points, kernel);
    return run(dispatcher, data, choice.solver(data, lambda));
  }

  static RowScores run(Dispatcher dispatcher, TrainingSet data, Solver solver) {
    return dispatcher.run(solver.cost(), job -> new RowScores(data, solver.scores(job), job));
  }

  /** Exact scores of many problems, side by side where each is too small to fill the device. */
  public static List<RowScores> batch(
      Dispatcher dispatcher, List<WeightedPoints> problems, KernelSpec kernel, double lambda) {
    Lambda.check(lambda, kernel);
    int count = problems.size();
    TrainingSet[] sets = new TrainingSet[count];
    Solver[] solvers = new Solver[count];
    // A parallel stream would wrap an exception, and throw whichever came first.
    RuntimeException[] refusals = new RuntimeException[count];
    IntStream.range(0, count)
        .parallel()
        .forEach(
            k -> {
              try {
                sets[k] = new TrainingSet(problems.get(k), kernel);
                solvers[k] = SolverChoice.EXACT.solver(sets[k], lambda);
              } catch (IllegalArgumentException e) {
                refusals[k] = numbered(k, e);
              }
            });
    for (RuntimeException refusal : refusals) {
      if (refusal != null) {
        throw refusal;
      }
    }
    RowScores[] results = new RowScores[count];
    return dispatcher.run(
        Stream.of(solvers).map(Solver::cost).reduce(Cost::plus).orElse(Cost.of(0)),
        job -> {
          double largest = Stream.of(solvers).mapToDouble(s -> s.doubles(job)).max().orElse(0);
          boolean together =
              largest > 0
                  && largest < 1e7
                  && job.memory().fits(2 * largest * Lanes.count(job, count));
          Lanes.Task task =
              (lane, k) -> {
                Job member = job.member(!together);
                try {
                  results[k] = new RowScores(sets[k], solvers[k].scores(member), member);
                } catch (IllegalArgumentException e) {
                  throw numbered(k, e);
                }
              };
          if (together) {
            Lanes.forEach(job, "scoring", count, task);
          } else {
            for (int k = 0; k < count; k++) {
              job.progress("scoring", (double) k / count);
              task.run(0, k);
            }
          }
          return List.of(results);
        });
  }

  /** Names the problem in an error. */
  private static IllegalArgumentException numbered(int index, IllegalArgumentException e) {
    return new IllegalArgumentException("problem " + (index + 1) + ": " + e.getMessage(), e);
  }
}
