package dev.leverage;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.BufferPool;
import dev.leverage.internal.density.Doubts;
import dev.leverage.internal.density.Probes;
import dev.leverage.internal.exact.ExactFit;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.Fitted;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import dev.leverage.internal.spectral.DensityMap;
import dev.leverage.internal.spectral.SpectralModel;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A factorisation that stays on the device and answers any number of queries. Close it to free that
 * memory; closing its engine does so too.
 */
public final class Fit implements AutoCloseable {
  private final Dispatcher dispatcher;
  private final BufferPool pool;
  private final Arena arena;
  private final Fitted fitted;
  private final Problem problem;
  private final Kernel kernel;
  private final Provenance provenance;
  private final long seed;

  /** The warnings for every density, or null before the first. Used within jobs only. */
  private @Nullable List<String> doubts;

  /** Called from within a job. */
  Fit(Dispatcher dispatcher, Job job, Setup setup, Problem problem, Method method) {
    this.dispatcher = dispatcher;
    this.problem = problem;
    seed = method.seed();
    pool = job.pool();
    kernel = setup.kernel();
    try (Arena building = job.arena()) {
      fitted = method.fit(job, building, problem);
      provenance = setup.provenance(job);
      arena = building.keep();
    }
    dispatcher.retain(arena);
  }

  static Fit of(Dispatcher dispatcher, Points points, Kernel kernel, double lambda, Method method) {
    kernel.requireStationary("a fit");
    Setup.checkLambda(lambda);
    Setup setup = new Setup(points, kernel);
    Problem problem = setup.problem(lambda);
    return dispatcher.run(
        method.flops(problem.points()), job -> new Fit(dispatcher, job, setup, problem, method));
  }

  /**
   * Computes the leverage s(z) and the Christoffel function 1 / s(z).
   *
   * @param queries any number of points
   * @return the values at each
   */
  public Leverages leverage(Points queries) {
    return query(
        job -> {
          double[] values = explained(job, queries);
          Arrays.setAll(values, i -> (1 - values[i]) * kernel.variance() / problem.lambda());
          return new Leverages(values, provenanceWith(job));
        });
  }

  /**
   * Estimates the density p that solves C(z) = p D(λ / p). The result warns if λ is too small for
   * the number of points, or if the kernel is too wide for them.
   *
   * @param queries any number of points
   * @return the density at each, in the points' own units
   */
  public Densities density(Points queries) {
    return query(
        job -> {
          double[] explained = explained(job, queries);
          SpectralModel spectrum = kernel.spectrum(problem.points().dimension());
          double[] logs = logDensities(job, spectrum, problem.lambda(), explained);
          // C - λ / k(0) is e / (1 - e) times μ, in units of the largest weight.
          double half = problem.points().trace() / problem.size() / 2;
          boolean[] inSupport = new boolean[logs.length];
          for (int i = 0; i < logs.length; i++) {
            inSupport[i] = problem.mu() * explained[i] >= half * (1 - explained[i]);
          }
          SpectralValues.warnOfGaussian(job, spectrum);
          doubts(job.member(true), spectrum).forEach(job::warn);
          return new Densities(logs, inSupport, provenanceWith(job));
        });
  }

  /**
   * Evaluates the function that attains the Christoffel function at z, and is 1 there. The warnings
   * of {@link #leverage} at z hold for it too.
   *
   * @param z one point
   * @param at where to evaluate the function
   * @return its values
   * @throws IllegalStateException if the fit is approximate
   */
  public double[] minimizer(double[] z, Points at) {
    if (!(fitted instanceof ExactFit exact)) {
      throw new IllegalStateException("only an exact fit has the minimising function");
    }
    int d = problem.points().dimension();
    return query(
        job -> exact.minimizer(job, Points.of(new double[][] {z}).asQueries(d), at.asQueries(d)));
  }

  /** {@return the kernel that was used, with its length scales fixed in the points' units} */
  public Kernel kernel() {
    return kernel;
  }

  /** {@return the regularisation λ that was used} */
  public double lambda() {
    return problem.lambda();
  }

  /** {@return how the fit was made, and any warnings} */
  public Provenance provenance() {
    return provenance;
  }

  /** Frees the device memory. Closing twice is harmless. */
  @Override
  public void close() {
    dispatcher.release(arena);
  }

  private double[] explained(Job job, Points queries) {
    return explained(job, fitted, problem, queries.asQueries(problem.points().dimension()));
  }

  /** The explained shares, of which each leaves some digits in its complement. */
  static double[] explained(Job job, Fitted fitted, Problem problem, PointSet queries) {
    double[] explained = fitted.explained(job, queries);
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

  private List<String> doubts(Job job, SpectralModel spectrum) {
    if (doubts == null) {
      Probes probes = new Probes(problem.points(), seed);
      double[] explained = explained(job, fitted, problem, probes.points());
      double[] logs = logDensities(job, spectrum, problem.lambda(), explained);
      doubts = Doubts.of(problem, spectrum.logVariance(), probes, explained, logs);
    }
    return doubts;
  }

  private Provenance provenanceWith(Job job) {
    return Provenance.merge(List.of(provenance), job.notes(), job.warnings());
  }

  private <T> T query(Function<Job, T> work) {
    return dispatcher.runOn(
        pool,
        job -> {
          if (!dispatcher.retains(arena)) {
            throw new IllegalStateException("the fit is closed");
          }
          return work.apply(job);
        });
  }
}
