package dev.leverage.internal.task.density;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.BufferPool;
import dev.leverage.internal.kernel.MedianDeviation;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.solver.Factorization;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.Solver;
import dev.leverage.internal.spectral.DensityMap;
import dev.leverage.internal.spectral.SpectralModel;
import dev.leverage.internal.task.KernelSpec;
import dev.leverage.internal.task.Lambda;
import dev.leverage.internal.task.SolverChoice;
import dev.leverage.internal.task.SpectralTask;
import dev.leverage.internal.task.TrainingSet;
import dev.leverage.internal.task.WeightedPoints;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;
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

  private final Dispatcher dispatcher;
  private final BufferPool pool;
  private final Arena arena;
  private final Factorization factorization;
  private final Problem problem;
  private final TrainingSet data;
  private final Solver solver;
  private final KernelSpec kernel;
  private final JobReport report;
  private final long seed;

  /** The warnings for every density, or null before the first. Used within jobs only. */
  private @Nullable List<String> densityWarnings;

  private double densityError;

  /** Called from within a job. */
  ChristoffelFunction(
      Dispatcher dispatcher, Job job, TrainingSet data, double lambda, Solver solver, long seed) {
    this.dispatcher = dispatcher;
    this.seed = seed;
    this.data = data;
    this.solver = solver;
    problem = data.problem(lambda);
    pool = job.pool();
    kernel = data.kernel();
    try (Arena building = job.arena()) {
      factorization = solver.fit(job, building);
      report = data.report(job);
      arena = building.keep();
    }
    dispatcher.resources().retain(arena, this);
  }

  public static ChristoffelFunction fit(
      Dispatcher dispatcher,
      WeightedPoints points,
      KernelSpec kernel,
      double lambda,
      SolverChoice choice) {
    kernel.requireStationary("a fit");
    Lambda.check(lambda);
    TrainingSet data = new TrainingSet(dispatcher, points, kernel);
    Solver solver = choice.solver(data, lambda);
    return dispatcher.run(
        solver.cost(),
        job -> new ChristoffelFunction(dispatcher, job, data, lambda, solver, choice.seed()));
  }

  public LeverageAnswer leverage(PointSet queries) {
    return query(
        queries.size(),
        (job, fitted) -> {
          double[] values = explained(job, fitted, problem, data.scaling().place(queries));
          Arrays.setAll(values, i -> (1 - values[i]) * kernel.variance() / problem.lambda());
          return new LeverageAnswer(values, reportWith(job));
        });
  }

  public DensityAnswer density(PointSet queries) {
    return query(
        queries.size(),
        (job, fitted) -> {
          double[] explained = explained(job, fitted, problem, data.scaling().place(queries));
          SpectralModel spectrum = kernel.spectrum(dimension());
          double[] logs = logDensities(job, spectrum, problem.lambda(), explained);
          Arrays.setAll(logs, i -> logs[i] + data.scaling().logDeterminant());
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
    return query(
        0,
        (job, fitted) -> fitted.minimizer(job, data.scaling().place(z), data.scaling().place(at)));
  }

  public int dimension() {
    return problem.points().dimension();
  }

  public KernelSpec kernel() {
    return data.usedKernel();
  }

  public double lambda() {
    return problem.lambda();
  }

  public JobReport report() {
    return report;
  }

  @Override
  public void close() {
    dispatcher.resources().release(arena);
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

  private void checkDensity(Job job, Factorization fitted, SpectralModel spectrum) {
    if (densityWarnings == null) {
      Job quiet = job.silent();
      Probes probes = new Probes(problem.points(), seed);
      double[] explained = explained(quiet, fitted, problem, probes.points());
      double[] logs = logDensities(quiet, spectrum, problem.lambda(), explained);
      if (fitted.error() > 0) {
        // The density follows the explained share, which can be far smaller than the leverage.
        double[] lower =
            Arrays.stream(explained)
                .map(e -> e + (1 - e) * Math.min(0.5, fitted.error()))
                .toArray();
        double[] moved = logDensities(quiet, spectrum, problem.lambda(), lower);
        Arrays.setAll(moved, i -> Math.expm1(moved[i] - logs[i]));
        densityError = MedianDeviation.of(moved).centre();
      }
      densityWarnings =
          new DensityWarnings(data, problem, probes, seed)
              .of(quiet, spectrum.logVariance(), explained, logs);
    }
    densityWarnings.forEach(job.log()::warn);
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

  /**
   * Queries that outweigh the fit choose their own device, and fit again there if it is another.
   */
  private <T> T query(int count, BiFunction<Job, Factorization, T> work) {
    Function<Job, T> answer =
        job -> {
          if (!dispatcher.resources().retains(arena)) {
            throw new IllegalStateException("the fit is closed");
          }
          if (job.pool().equals(pool)) {
            return work.apply(job, factorization);
          }
          try (Arena visiting = job.arena()) {
            return work.apply(job, solver.fit(job, visiting));
          }
        };
    double flops = solver.queryFlops() * count;
    return flops > 2 * solver.cost().flops()
        ? dispatcher.run(solver.cost().plus(Cost.of(flops)), answer)
        : dispatcher.runOn(pool, answer);
  }
}
