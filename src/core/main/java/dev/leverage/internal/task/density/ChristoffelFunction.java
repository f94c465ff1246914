package dev.leverage.internal.task.density;

import dev.leverage.internal.kernel.MedianDeviation;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.Whitening;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.runtime.Resident;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;
import dev.leverage.internal.spectral.DensityMap;
import dev.leverage.internal.spectral.SpectralModel;
import dev.leverage.internal.store.Archive;
import dev.leverage.internal.task.KernelSpec;
import dev.leverage.internal.task.Lambda;
import dev.leverage.internal.task.ModelHeader;
import dev.leverage.internal.task.Placement;
import dev.leverage.internal.task.SavedFits;
import dev.leverage.internal.task.SolverChoice;
import dev.leverage.internal.task.SpectralTask;
import dev.leverage.internal.task.TrainingSet;
import dev.leverage.internal.task.WeightedPoints;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A factorisation that stays on its device, and gives the leverage and the density at any points.
 */
public final class ChristoffelFunction implements AutoCloseable {
  /** The leverage at each query. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  public record LeverageAnswer(double[] values, JobReport report) {}

  /** The log density at each query, and whether the query lies in the support. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  public record DensityAnswer(double[] logs, boolean[] inSupport, JobReport report) {}

  private static final double LARGEST_QUIET_ERROR = 0.1;

  /** What holds for every density. The error is that of an approximation, or 0. */
  private record DensityCheck(List<String> warnings, double error) {}

  private final String kind;
  private final Placement placement;
  private final PointSet input;
  private final Problem problem;
  private final long seed;
  private final Resident<Factorization> fit;
  private final JobReport report;

  /** Made for the first density. */
  private volatile @Nullable DensityCheck check;

  /** Called from within a job. */
  ChristoffelFunction(
      String kind,
      Dispatcher dispatcher,
      Job job,
      TrainingSet data,
      double lambda,
      Solver solver,
      long seed) {
    this.kind = kind;
    this.seed = seed;
    placement = data.placement();
    input = data.input();
    problem = data.problem(lambda);
    fit = solver.keep(dispatcher, job);
    report = data.report(job);
  }

  /** Loads a saved one. */
  public ChristoffelFunction(Dispatcher dispatcher, ModelHeader header, Archive archive) {
    kind = header.kind();
    placement = header.placement();
    report = header.report();
    seed = archive.settings().whole("seed");
    problem = Problem.read(archive, placement.function());
    input =
        archive.has("unwhitened")
            ? PointSet.read(archive, "unwhitened", dimension())
            : problem.points();
    fit = SavedFits.factorization(dispatcher, problem, archive);
  }

  public void save(Path file, List<String> columns, Map<String, String> attributes) {
    new ModelHeader(kind, placement, report, columns, attributes)
        .save(
            file,
            archive -> {
              archive.settings().put("lambda", lambda()).put("seed", seed);
              problem.store(archive);
              fit.value().store(archive);
              if (placement.scaling() instanceof Whitening) {
                input.store(archive, "unwhitened");
              }
            });
  }

  public static ChristoffelFunction fit(
      Dispatcher dispatcher,
      WeightedPoints points,
      KernelSpec kernel,
      double lambda,
      SolverChoice choice) {
    kernel.requireStationary("the Christoffel function");
    Lambda.check(lambda);
    TrainingSet data = new TrainingSet(dispatcher, points, kernel);
    Solver solver = choice.solver(data, lambda);
    return dispatcher.run(
        solver.cost(),
        job ->
            new ChristoffelFunction(
                ModelHeader.CHRISTOFFEL, dispatcher, job, data, lambda, solver, choice.seed()));
  }

  public LeverageAnswer leverage(PointSet queries) {
    return fit.query(
        queries.size(),
        (job, fitted) -> {
          double[] values = explained(job, fitted, problem, placement.place(queries));
          Arrays.setAll(
              values, i -> (1 - values[i]) * placement.kernel().variance() / problem.lambda());
          return new LeverageAnswer(values, reportWith(job));
        });
  }

  public DensityAnswer density(PointSet queries) {
    placement.kernel().requireSpectrum("a density");
    return fit.query(
        queries.size(),
        (job, fitted) -> {
          double[] explained = explained(job, fitted, problem, placement.place(queries));
          SpectralModel spectrum = placement.kernel().spectrum(dimension());
          double[] logs = logDensities(job, spectrum, problem.lambda(), explained);
          Arrays.setAll(logs, i -> logs[i] + placement.scaling().logDeterminant());
          // C - λ / k(0) is e / (1 - e) times μ, in units of the largest weight.
          double half = problem.points().trace() / problem.size() / 2;
          boolean[] inSupport = new boolean[logs.length];
          for (int i = 0; i < logs.length; i++) {
            inSupport[i] = problem.mu() * explained[i] >= half * (1 - explained[i]);
          }
          SpectralTask.warnOfGaussian(job, spectrum);
          checkDensity(job, fitted, spectrum);
          return new DensityAnswer(logs, inSupport, reportWith(job));
        });
  }

  public double[] minimizer(PointSet z, PointSet at) {
    return fit.extend(
        (job, fitted) -> fitted.minimizer(job, placement.place(z), placement.place(at)));
  }

  public int dimension() {
    return placement.dimension();
  }

  public KernelSpec kernel() {
    return placement.usedKernel();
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

  /** The explained shares, of which each leaves some digits in its complement. */
  static double[] explained(
      Job job, Factorization factorization, Problem problem, PointSet queries) {
    double[] explained = factorization.explained(job, queries);
    problem.checkResidual(job, 1 - Arrays.stream(explained).max().orElse(0));
    return explained;
  }

  static double[] logDensities(Job job, SpectralModel spectrum, double lambda, double[] explained) {
    double[] rest = Arrays.stream(explained).map(e -> 1 - e).toArray();
    return DensityMap.invert(
        job.pool(),
        spectrum,
        lambda,
        explained,
        rest,
        done -> job.progress("solving for the density", done));
  }

  private DensityCheck measure(Job quiet, Factorization fitted, SpectralModel spectrum) {
    Probes probes = new Probes(problem.points(), seed);
    double[] explained = explained(quiet, fitted, problem, probes.points());
    double[] logs = logDensities(quiet, spectrum, problem.lambda(), explained);
    double error = 0;
    if (fitted.error() > 0) {
      // The density follows the explained share, which can be far smaller than the leverage.
      double[] lower =
          Arrays.stream(explained).map(e -> e + (1 - e) * Math.min(0.5, fitted.error())).toArray();
      double[] moved = logDensities(quiet, spectrum, problem.lambda(), lower);
      Arrays.setAll(moved, i -> Math.expm1(moved[i] - logs[i]));
      error = MedianDeviation.of(moved).centre();
    }
    return new DensityCheck(
        new DensityWarnings(input, problem, probes, seed)
            .of(quiet, spectrum.logVariance(), explained, logs),
        error);
  }

  private void checkDensity(Job job, Factorization fitted, SpectralModel spectrum) {
    DensityCheck known = check;
    if (known == null) {
      known = measure(job.silent(), fitted, spectrum);
      check = known;
    }
    known.warnings().forEach(job.log()::warn);
    double densityError = known.error();
    if (densityError > 0) {
      String error =
          String.format(
              Locale.ROOT,
              "the approximation changes a typical density by about %.2g of itself",
              densityError);
      if (densityError > LARGEST_QUIET_ERROR) {
        job.log().warn(error + ". A finer accuracy, or more landmarks, lowers that");
      } else {
        job.log().note(error);
      }
    }
  }

  private JobReport reportWith(Job job) {
    return report.then(job.report());
  }
}
