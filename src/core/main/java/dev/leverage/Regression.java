package dev.leverage;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.linear.LinearFunction;
import dev.leverage.internal.run.Dispatcher;
import dev.leverage.internal.run.HatDiagonal;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Predictor;
import dev.leverage.internal.run.RidgeFit;
import org.jspecify.annotations.Nullable;

/**
 * A kernel ridge regression: the f that minimises Σ w_i (y_i - f(x_i))² + λ‖f‖², where w_i = 1/n in
 * a sample. It holds no device memory, and predicts for as long as its engine is open.
 */
public final class Regression {
  private final Dispatcher dispatcher;
  private final Predictor function;
  private final int dimension;
  private final int[] landmarks;
  private final @Nullable InSample inSample;
  private final Kernel kernel;
  private final Provenance provenance;

  /** The settings of a regression. Immutable. */
  public static final class Options {
    private final int landmarks;
    private final long seed;
    private final boolean intercept;
    private final boolean leaveOneOut;

    private Options(int landmarks, long seed, boolean intercept, boolean leaveOneOut) {
      this.landmarks = landmarks;
      this.seed = seed;
      this.intercept = intercept;
      this.leaveOneOut = leaveOneOut;
    }

    /** {@return an exact regression with no intercept, and with leave-one-out residuals} */
    public static Options defaults() {
      return new Options(0, 0, false, true);
    }

    /**
     * Restricts f to the span of distinct landmarks drawn by leverage, in O(n · count²) flops.
     *
     * @param count from 1 to 8,192. With no more points than that, the regression is exact
     * @param seed the seed of the draws
     * @return the changed settings
     */
    public Options withLandmarks(int count, long seed) {
      return new Options(Method.checkLandmarks(count), seed, intercept, leaveOneOut);
    }

    /** {@return these settings with a constant term that is not penalised} */
    public Options withIntercept() {
      return new Options(landmarks, seed, true, leaveOneOut);
    }

    /** {@return these settings for predictions alone, which halves the cost} */
    public Options withoutLeaveOneOut() {
      return new Options(landmarks, seed, intercept, false);
    }

    int landmarks() {
      return landmarks;
    }

    long seed() {
      return seed;
    }

    boolean intercept() {
      return intercept;
    }

    boolean leaveOneOut() {
      return leaveOneOut;
    }
  }

  Regression(
      Dispatcher dispatcher, Job job, Setup setup, double[] y, RidgeFit fit, int[] landmarks) {
    this.dispatcher = dispatcher;
    this.landmarks = landmarks;
    function = fit.function();
    dimension = setup.points().dimension();
    HatDiagonal hat = fit.hat();
    inSample = hat == null ? null : new InSample(job, setup, y, fit, hat);
    kernel = setup.kernel();
    provenance = setup.provenance(job);
  }

  /**
   * Evaluates f.
   *
   * @param queries any number of points
   * @return the prediction at each
   */
  public double[] predict(Points queries) {
    PointSet set = queries.asQueries(dimension);
    return InSample.finite(
        dispatcher.run(function.flopsPerQuery() * set.size(), job -> function.at(job, set)));
  }

  /**
   * Returns f at the fitted points.
   *
   * @return one value for each
   * @throws IllegalStateException after {@link Options#withoutLeaveOneOut}
   */
  public double[] fitted() {
    return inSample().fitted().clone();
  }

  /**
   * Returns each target less its prediction from all other points, with the other weights, nλ and
   * any landmarks held fixed.
   *
   * @return one residual for each point. It is NaN, with a warning, where the others do not
   *     determine a prediction, as for a hat value of 1
   * @throws IllegalStateException after {@link Options#withoutLeaveOneOut}
   */
  public double[] leaveOneOutResiduals() {
    return inSample().leaveOneOut().clone();
  }

  /**
   * {@return the constant term, which is 0 unless one was asked for or a linear kernel is
   * standardized}
   */
  public double intercept() {
    return function.constant();
  }

  /**
   * Returns the slopes of a linear regression, in the points' own units. Where the columns are
   * dependent, they are the shortest solution for columns scaled to unit length.
   *
   * @return one slope for each coordinate
   * @throws IllegalStateException unless the kernel is linear
   */
  public double[] coefficients() {
    if (!(function instanceof LinearFunction linear)) {
      throw new IllegalStateException("only a linear kernel has a coefficient for each coordinate");
    }
    return linear.slopes().clone();
  }

  /** {@return the indices of the points that are landmarks, and none for an exact regression} */
  public int[] landmarks() {
    return landmarks.clone();
  }

  /** {@return the kernel that was used, with its length scales fixed in the points' units} */
  public Kernel kernel() {
    return kernel;
  }

  /** {@return how the regression was made, and any warnings} */
  public Provenance provenance() {
    return provenance;
  }

  InSample inSample() {
    if (inSample == null) {
      throw new IllegalStateException(
          "this regression was fitted without leave-one-out residuals: use predict");
    }
    return inSample;
  }
}
