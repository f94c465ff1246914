package dev.leverage;

import dev.leverage.internal.task.RidgeRegression;
import dev.leverage.internal.task.SolverChoice;

/**
 * A kernel ridge regression: the f that minimises Σ w_i (y_i - f(x_i))² + λ‖f‖², where w_i = 1/n in
 * a sample. It holds no device memory, and predicts for as long as its engine is open.
 */
public final class Regression {
  private final RidgeRegression fit;

  /** The settings of a regression. Immutable. */
  public static final class Options {
    private final RidgeRegression.Settings settings;

    private Options(SolverChoice choice, boolean intercept, boolean leaveOneOut) {
      settings = new RidgeRegression.Settings(choice, intercept, leaveOneOut);
    }

    /** {@return an exact regression with no intercept, and with leave-one-out residuals} */
    public static Options defaults() {
      return new Options(SolverChoice.EXACT, false, true);
    }

    /**
     * Restricts f to the span of distinct landmarks drawn by leverage, in O(n · count²) flops.
     *
     * @param count from 1 to 8,192. With no more points than that, the regression is exact
     * @param seed the seed of the draws
     * @return the changed settings
     */
    public Options withLandmarks(int count, long seed) {
      SolverChoice choice =
          new SolverChoice(
              SolverChoice.Kind.SUBSET_OF_REGRESSORS,
              SolverChoice.checkRank(count),
              null,
              0,
              seed,
              false,
              SolverChoice.USUAL_ACCURACY);
      return new Options(choice, settings.intercept(), settings.leaveOneOut());
    }

    /**
     * Fits by this method, in place of any landmarks. The approximate method takes time linear in
     * n, and keeps what the rows near a point add to the landmarks.
     *
     * @param method exact, approximate or automatic
     * @return the changed settings
     * @throws IllegalArgumentException for a tolerance or mixed precision, which only scores have
     */
    public Options withMethod(Method method) {
      SolverChoice choice = method.choice();
      if (choice.kind() == SolverChoice.Kind.TOLERANCE || choice.mixed()) {
        throw new IllegalArgumentException(
            "a regression takes no tolerance and no mixed precision, which only scores have");
      }
      return new Options(choice, settings.intercept(), settings.leaveOneOut());
    }

    /** {@return these settings with a constant term that is not penalised} */
    public Options withIntercept() {
      return new Options(settings.choice(), true, settings.leaveOneOut());
    }

    /** {@return these settings for predictions alone, which halves the cost} */
    public Options withoutLeaveOneOut() {
      return new Options(settings.choice(), settings.intercept(), false);
    }

    RidgeRegression.Settings settings() {
      return settings;
    }
  }

  Regression(RidgeRegression fit) {
    this.fit = fit;
  }

  /**
   * Evaluates f.
   *
   * @param queries any number of points
   * @return the prediction at each
   */
  public double[] predict(Points queries) {
    return fit.predict(queries.asQueries(fit.dimension()));
  }

  /**
   * Returns f at the fitted points.
   *
   * @return one value for each
   * @throws IllegalStateException after {@link Options#withoutLeaveOneOut}
   */
  public double[] fitted() {
    return fit.requireLeaveOneOut().fitted().clone();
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
    return fit.requireLeaveOneOut().residuals().clone();
  }

  /**
   * {@return the constant term, which is 0 unless one was asked for or a linear kernel is
   * standardized}
   */
  public double intercept() {
    return fit.constant();
  }

  /**
   * Returns the slopes of a linear regression, in the points' own units. Where the columns are
   * dependent, they are the shortest solution for columns scaled to unit length.
   *
   * @return one slope for each coordinate
   * @throws IllegalStateException unless the kernel is linear
   */
  public double[] coefficients() {
    return fit.slopes();
  }

  /**
   * {@return the indices of the points that are landmarks, and none without {@link
   * Options#withLandmarks}}
   */
  public int[] landmarks() {
    return fit.landmarks().clone();
  }

  /**
   * {@return the kernel that was used, with its length scales fixed in the points' units, or in
   * whitened ones if the points were whitened}
   */
  public Kernel kernel() {
    return new Kernel(fit.kernel());
  }

  /** {@return how the regression was made, and any warnings} */
  public Provenance provenance() {
    return new Provenance(fit.report());
  }
}
