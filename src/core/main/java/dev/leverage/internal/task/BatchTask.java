package dev.leverage.internal.task;

import dev.leverage.internal.model.ScoreEstimate;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.task.ScoresTask.RowScores;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The exact scores of many separate problems. */
public final class BatchTask {
  private BatchTask() {}

  public static List<RowScores> run(
      Dispatcher dispatcher, List<WeightedPoints> batch, KernelSpec kernel, double lambda) {
    Lambda.check(lambda, kernel);
    if (kernel.isLinear()) {
      return each(
          batch.size(),
          false,
          k -> ScoresTask.run(dispatcher, batch.get(k), kernel, lambda, SolverChoice.EXACT));
    }
    // Only a median distance takes long enough to be worth more threads.
    boolean medians = kernel.lengthScales().length == 0;
    List<TrainingSet> sets =
        each(batch.size(), medians, k -> new TrainingSet(dispatcher, batch.get(k), kernel));
    List<Problem> problems = each(sets.size(), false, k -> sets.get(k).problem(lambda));
    return dispatcher.run(
        SolverChoice.costTogether(problems),
        job -> {
          @Nullable ScoreEstimate[] together = SolverChoice.scoreTogether(job, problems);
          JobReport shared = job.report();
          return each(
              problems.size(),
              false,
              k -> {
                Problem problem = problems.get(k);
                ScoreEstimate estimate = together[k];
                if (estimate != null && estimate.error() <= Problem.NEGLIGIBLE) {
                  return new RowScores(sets.get(k), estimate, shared);
                }
                // Alone, a problem may keep more digits, and it gets warnings of its own.
                Job own = job.silent();
                job.progress("scoring problems one by one", (double) k / problems.size());
                estimate = SolverChoice.EXACT.solver(problem).scores(own);
                return new RowScores(sets.get(k), estimate, shared.then(own.report()));
              });
        });
  }

  /** One step for each problem. The first refusal names its problem. */
  private static <T> List<T> each(int count, boolean parallel, IntFunction<T> step) {
    if (parallel) {
      try {
        return IntStream.range(0, count).parallel().mapToObj(step).toList();
      } catch (IllegalArgumentException e) {
        return each(count, false, step); // which finds the first one
      }
    }
    List<T> results = new ArrayList<>(count);
    try {
      while (results.size() < count) {
        results.add(step.apply(results.size()));
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "problem " + (results.size() + 1) + ": " + e.getMessage(), e);
    }
    return results;
  }
}
