package dev.leverage;

import dev.leverage.internal.approximate.Bounds;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.linear.LinearFunction;
import dev.leverage.internal.linear.LinearModel;
import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.HatDiagonal;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.RidgeFit;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Scores and regression for the linear kernel, which run on the host's LAPACK. */
final class Linear {
  private final Setup setup;
  private final double mu;

  /** What standardising subtracts from each coordinate, and what it divides by. */
  private final double[] centres;

  private final double[] units;

  private Linear(Points points, Kernel kernel, double lambda) {
    this(points, kernel, lambda, null);
  }

  /** A sample of the rows is standardised as the whole is. */
  private Linear(Points points, Kernel kernel, double lambda, @Nullable Linear whole) {
    if (!(lambda >= 0 && lambda < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException("lambda must be finite and not negative, not " + lambda);
    }
    setup = new Setup(points, kernel);
    mu = lambda == 0 ? 0 : setup.ridge(lambda);
    PointSet plain = (whole == null ? setup : whole.setup).points().withAmplitudes(null);
    centres = new double[plain.dimension()];
    units = kernel.isStandardized() ? plain.deviations() : new double[centres.length];
    for (int c = 0; c < centres.length && kernel.isStandardized(); c++) {
      centres[c] = units[c] == 0 ? plain.column(c)[0] : plain.weightedMean(plain.column(c));
    }
    Arrays.setAll(units, c -> units[c] == 0 ? 1 : units[c]);
  }

  static Scores scores(
      Dispatcher dispatcher, Points points, Kernel kernel, double lambda, Method method) {
    return new Linear(points, kernel, lambda).scores(dispatcher, method);
  }

  private Scores scores(Dispatcher dispatcher, Method method) {
    return dispatcher.runOnHost(
        job -> {
          LinearModel model = model(job, null);
          double[] values = setup.spread(model.scores(job).scores());
          Scores.Accuracy accuracy = new Scores.Accuracy(0, model.roundingError(), null, null);
          if (method.width() > 0) {
            Bounds bounds = Bounds.around(values, model.roundingError());
            if (bounds.width() > method.width()) {
              throw new ToleranceException(
                  method.width(), bounds.width(), "where rounding limits them");
            }
            accuracy = new Scores.Accuracy(0, bounds.width(), bounds.lower(), bounds.upper());
          }
          return new Scores(values, accuracy, setup.kernel(), setup.provenance(job));
        });
  }

  static Regression regress(
      Dispatcher dispatcher,
      Points points,
      double[] y,
      Kernel kernel,
      double lambda,
      Regression.Options options) {
    if (options.landmarks() > 0) {
      throw new IllegalArgumentException(
          "the linear kernel takes no landmarks: its regression is exact, in time linear in the rows");
    }
    return new Linear(points, options.intercept() ? kernel.withIntercept() : kernel, lambda)
        .regress(dispatcher, y, options.leaveOneOut());
  }

  private Regression regress(Dispatcher dispatcher, double[] y, boolean leaveOneOut) {
    return dispatcher.runOnHost(
        job -> {
          double[] targets = setup.gather(y);
          LinearModel model = model(job, targets);
          double[] beta = model.coefficients();
          int d = centres.length;
          double[] slopes = IntStream.range(0, d).mapToDouble(c -> beta[c] / units[c]).toArray();
          // About the mean the sum does not cancel, however far the data lies from 0.
          double[] origin =
              IntStream.range(0, d)
                  .mapToDouble(c -> centres[c] + model.centre(c) * units[c])
                  .toArray();
          LinearFunction function =
              new LinearFunction(slopes, origin, beta.length > d ? beta[d] : 0);
          HatDiagonal hat = leaveOneOut ? model.scores(job) : null;
          double[] residuals = function.at(job, setup.points());
          Arrays.setAll(residuals, i -> targets[i] - residuals[i]);
          return new Regression(
              dispatcher, job, setup, y, new RidgeFit(function, hat, residuals), new int[0]);
        });
  }

  /** Least squares on rows drawn by their linear leverage. */
  static Regression leastSquares(
      Dispatcher dispatcher, Points points, double[] y, Kernel kernel, int size, long seed) {
    if (!kernel.isLinear()) {
      throw new IllegalArgumentException("least squares takes a linear kernel, not " + kernel);
    }
    Linear whole = new Linear(points, kernel, 0);
    Scores scores = whole.scores(dispatcher, Method.exact());
    Sample sample = scores.sample(size, seed);
    int[] rows = sample.rows();
    double[] factors = sample.weights();
    double[] given = points.weights();
    double[] weights = new double[points.size()];
    for (int k = 0; k < rows.length; k++) {
      weights[rows[k]] = factors[k] * (given == null ? 1 : given[rows[k]]);
    }
    Linear drawn = new Linear(points.withWeights(weights), kernel, 0, whole);
    // Hat values sum to the rank.
    long rank = Math.round(scores.effectiveDimension());
    long kept = Math.round(drawn.scores(dispatcher, Method.exact()).effectiveDimension());
    if (kept < rank) {
      throw new IllegalArgumentException(
          "a sample of "
              + size
              + " rows has rank "
              + kept
              + ", but the matrix has rank "
              + rank
              + ": draw more rows");
    }
    return drawn.regress(dispatcher, y, false);
  }

  private LinearModel model(Job job, double @Nullable [] y) {
    PointSet points = setup.points();
    if (setup.kernel().isStandardized()) {
      double[][] columns = new double[centres.length][];
      Arrays.setAll(
          columns,
          c ->
              Arrays.stream(setup.points().column(c))
                  .map(x -> (x - centres[c]) / units[c])
                  .toArray());
      points = points.withColumns(columns);
    }
    return new LinearModel(job, points, setup.kernel().hasIntercept(), mu, y);
  }
}
