package dev.leverage;

import dev.leverage.internal.run.Dispatcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The effective dimension along a path of λ, and with targets two estimates of the test error.
 * Immutable.
 */
public final class Tuning {
  private final double[] lambdas;
  private final double[] dimensions;
  private final double @Nullable [] leaveOneOut;
  private final double @Nullable [] gcv;
  private final Kernel kernel;
  private final Provenance provenance;

  private Tuning(
      double[] lambdas,
      double[] dimensions,
      double @Nullable [] leaveOneOut,
      double @Nullable [] gcv,
      Kernel kernel,
      Provenance provenance) {
    this.lambdas = lambdas;
    this.dimensions = dimensions;
    this.leaveOneOut = leaveOneOut;
    this.gcv = gcv;
    this.kernel = kernel;
    this.provenance = provenance;
  }

  /** The values at one λ. The errors are NaN without targets. */
  private record Step(
      double lambda, double dimension, double leaveOneOut, double gcv, Provenance provenance) {}

  static Tuning ofScores(
      Dispatcher dispatcher, Points points, Kernel kernel, Method method, double[] given) {
    check(given, kernel);
    Setup setup = new Setup(points, kernel);
    return follow(
        setup,
        given,
        false,
        lambda -> {
          Scores scores = Scoring.compute(dispatcher, points, setup.kernel(), lambda, method);
          return new Step(
              lambda, scores.effectiveDimension(), Double.NaN, Double.NaN, scores.provenance());
        });
  }

  static Tuning ofRegression(
      Dispatcher dispatcher,
      Points points,
      double[] y,
      Kernel kernel,
      Regression.Options options,
      double[] given) {
    if (!options.leaveOneOut()) {
      throw new IllegalArgumentException("tuning needs the leave-one-out residuals");
    }
    check(given, kernel);
    Setup setup = new Setup(points, kernel);
    return follow(
        setup,
        given,
        true,
        lambda -> {
          Regression regression =
              Regressing.compute(dispatcher, points, y, setup.kernel(), lambda, options);
          InSample fit = regression.inSample();
          if (Double.isNaN(fit.leaveOneOutError())) {
            throw new IllegalArgumentException(
                "at lambda = "
                    + lambda
                    + " a row has the score 1, so the leave-one-out error is undefined");
          }
          return new Step(
              lambda,
              fit.effectiveDimension(),
              fit.leaveOneOutError(),
              fit.gcv(),
              regression.provenance());
        });
  }

  private static void check(double[] given, Kernel kernel) {
    for (double lambda : given) {
      if (lambda != 0 || !kernel.isLinear()) {
        Setup.checkLambda(lambda);
      }
    }
  }

  private static Tuning follow(
      Setup setup, double[] given, boolean targets, DoubleFunction<Step> at) {
    List<String> notes = new ArrayList<>(setup.notes());
    List<String> warnings = new ArrayList<>();
    List<Step> steps =
        given.length > 0 ? Arrays.stream(given).mapToObj(at).toList() : usualPath(at, warnings);
    double[] lambdas = steps.stream().mapToDouble(Step::lambda).toArray();
    double[] errors = steps.stream().mapToDouble(Step::leaveOneOut).toArray();
    double[] gcv = steps.stream().mapToDouble(Step::gcv).toArray();
    if (targets) {
      notes.add("the leave-one-out error is least at lambda " + best(lambdas, errors));
      warnAtEnd("leave-one-out error", lambdas, errors, warnings);
      warnAtEnd("GCV", lambdas, gcv, warnings);
    }
    return new Tuning(
        lambdas,
        steps.stream().mapToDouble(Step::dimension).toArray(),
        targets ? errors : null,
        targets ? gcv : null,
        setup.kernel(),
        Provenance.merge(steps.stream().map(Step::provenance).toList(), notes, warnings));
  }

  /** Descends from 1. Bad input fails there, so a later refusal is of a λ that is too small. */
  private static List<Step> usualPath(DoubleFunction<Step> at, List<String> warnings) {
    List<Step> steps = new ArrayList<>(List.of(at.apply(1)));
    for (double lambda : new double[] {0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8}) {
      try {
        steps.add(0, at.apply(lambda));
      } catch (IllegalArgumentException e) {
        warnings.add(
            "the path starts at lambda = " + steps.get(0).lambda() + ", because " + e.getMessage());
        break;
      }
    }
    return steps;
  }

  private static void warnAtEnd(
      String name, double[] lambdas, double[] errors, List<String> warnings) {
    double best = best(lambdas, errors);
    boolean smallest = Arrays.stream(lambdas).noneMatch(lambda -> lambda < best);
    boolean largest = Arrays.stream(lambdas).noneMatch(lambda -> lambda > best);
    if (smallest != largest && best > 0) {
      warnings.add(
          "the "
              + name
              + " is least at the end of the path, at lambda = "
              + best
              + ": try "
              + (smallest ? "smaller" : "larger")
              + " values");
    }
  }

  private static double best(double[] lambdas, double[] errors) {
    int best = 0;
    for (int k = 1; k < errors.length; k++) {
      best = errors[k] < errors[best] ? k : best;
    }
    return lambdas[best];
  }

  /** {@return the path, in the order given} */
  public double[] lambdas() {
    return lambdas.clone();
  }

  /** {@return for each λ the sum of the scores, which counts an intercept if there is one} */
  public double[] effectiveDimensions() {
    return dimensions.clone();
  }

  /**
   * Returns the weighted mean of the squared leave-one-out residuals.
   *
   * @return one value for each λ
   * @throws IllegalStateException if no targets were given
   */
  public double[] leaveOneOutErrors() {
    return copy(leaveOneOut);
  }

  /**
   * Returns the weighted mean of the squared residuals, over (1 - effective dimension / n)².
   *
   * @return one value for each λ
   * @throws IllegalStateException if no targets were given
   */
  public double[] gcv() {
    return copy(gcv);
  }

  /**
   * Returns the λ with the least leave-one-out error. The provenance warns if it ends the path.
   *
   * @return that λ
   * @throws IllegalStateException if no targets were given
   */
  public double bestLambda() {
    return best(lambdas, copy(leaveOneOut));
  }

  /** {@return the kernel that was used, with its length scales fixed in the points' units} */
  public Kernel kernel() {
    return kernel;
  }

  /** {@return how the path was computed, and any warnings} */
  public Provenance provenance() {
    return provenance;
  }

  private static double[] copy(double @Nullable [] errors) {
    if (errors == null) {
      throw new IllegalStateException("this path was computed without targets");
    }
    return errors.clone();
  }
}
