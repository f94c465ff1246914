package dev.leverage.internal.task.outliers;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.runtime.Resident;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;
import dev.leverage.internal.store.Archive;
import dev.leverage.internal.task.ModelHeader;
import dev.leverage.internal.task.Placement;
import dev.leverage.internal.task.SavedFits;
import dev.leverage.internal.task.TrainingSet;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The fit of some clean rows, and their own outlyingness, against which queries get p-values. */
public final class FittedDetector implements AutoCloseable {
  private final Placement placement;
  private final Problem problem;
  private final Resident<Factorization> fit;
  private final JobReport report;

  /** In rising order. */
  private final double[] clean;

  /** Called from within a job. */
  FittedDetector(Dispatcher dispatcher, Job job, TrainingSet data, Problem problem, Solver solver) {
    placement = data.placement();
    this.problem = problem;
    Factorization scored;
    boolean usedUp;
    try (Arena arena = job.arena()) {
      scored = solver.fit(job, arena);
      clean = Outlyingness.sorted(Outlyingness.leftOut(problem, scored.scores(job).hat()));
      usedUp = !arena.isEmpty(); // scores overwrite a factor on the device
    }
    fit =
        usedUp
            ? solver.keep(dispatcher, job)
            : new Resident<>(
                dispatcher, job, solver.cost(), solver.queryFlops(), (any, arena) -> scored);
    report = data.report(job);
  }

  /** Loads a saved one. */
  public FittedDetector(Dispatcher dispatcher, ModelHeader header, Archive archive) {
    placement = header.placement();
    report = header.report();
    problem = SavedFits.problem(archive, placement.function());
    clean =
        Outlyingness.sorted(
            archive.vector("outlyingness", problem.size() > 0 ? problem.size() : Archive.ANY));
    fit = SavedFits.factorization(dispatcher, problem, archive);
  }

  public void save(Path file, List<String> columns, Map<String, String> attributes) {
    new ModelHeader(ModelHeader.OUTLIERS, placement, report, columns, attributes)
        .save(
            file,
            archive -> {
              archive.settings().put("lambda", lambda());
              problem.store(archive);
              fit.value().store(archive);
              archive.put("outlyingness", clean);
            });
  }

  /**
   * Stores, for a fit that keeps no rows, the scores of a uniform sample of them as the clean ones.
   */
  public static void storeClean(Archive archive, Problem sample, HatDiagonal hat) {
    archive.put("outlyingness", Outlyingness.sorted(Outlyingness.leftOut(sample, hat)));
  }

  public Ranking rank(PointSet queries) {
    QueryProbe probe = new QueryProbe(placement, queries);
    return fit.query(
        queries.size(),
        (job, fitted) -> {
          double[] own = Outlyingness.ofQueries(fitted.explained(job, probe.points()));
          double[] moved = Outlyingness.ofQueries(fitted.explained(job, probe.moved()));
          return probe.rank(clean, own, moved, lambda(), report.then(job.report()));
        });
  }

  public Placement placement() {
    return placement;
  }

  public double lambda() {
    return problem.lambda();
  }

  public JobReport report() {
    return report;
  }

  @Override
  public void close() {
    fit.close();
  }
}
