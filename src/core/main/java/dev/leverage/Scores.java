package dev.leverage;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The leverage score of each point: the diagonal of K (K + nλI)⁻¹, in input order. Immutable. */
public final class Scores {
  private final double[] values;
  private final Accuracy accuracy;
  private final Kernel kernel;
  private final Provenance provenance;

  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  record Accuracy(
      int landmarks, double error, double @Nullable [] lower, double @Nullable [] upper) {}

  Scores(double[] values, Accuracy accuracy, Kernel kernel, Provenance provenance) {
    this.values = values;
    this.accuracy = accuracy;
    this.kernel = kernel;
    this.provenance = provenance;
  }

  /** {@return the number of points} */
  public int size() {
    return values.length;
  }

  /**
   * Returns one score.
   *
   * @param row the point's index, from 0
   * @return its score, from 0 to 1
   */
  public double get(int row) {
    return values[row];
  }

  /** {@return a copy of all scores} */
  public double[] values() {
    return values.clone();
  }

  /** {@return the sum of the scores} */
  public double effectiveDimension() {
    return Arrays.stream(values).sum();
  }

  /** {@return the number of landmarks that were used, which is 0 for the exact method} */
  public int landmarks() {
    return accuracy.landmarks();
  }

  /**
   * Estimates the relative error of a score. For the exact method that is the effect of rounding,
   * for the approximate one the median error, and with a tolerance the largest width of the bounds.
   *
   * @return the estimate
   */
  public double estimatedError() {
    return accuracy.error();
  }

  /**
   * Returns a guaranteed lower bound on each exact score.
   *
   * @return a copy of the bounds
   * @throws IllegalStateException unless the method was {@link Method#tolerance}
   */
  public double[] lowerBounds() {
    return copy(accuracy.lower());
  }

  /**
   * Returns a guaranteed upper bound on each exact score.
   *
   * @return a copy of the bounds
   * @throws IllegalStateException unless the method was {@link Method#tolerance}
   */
  public double[] upperBounds() {
    return copy(accuracy.upper());
  }

  /**
   * Draws rows with replacement, each with probability p = score / effective dimension. A row drawn
   * c times appears once, with the weight c / (size · p).
   *
   * @param size the number of draws, positive
   * @param seed the seed of the draws
   * @return the rows and their weights
   */
  public Sample sample(int size, long seed) {
    return Sample.withReplacement(values, size, seed);
  }

  /**
   * Draws exactly {@code size} distinct rows. Each is included with a probability π that is
   * proportional to its score and capped at 1, and has the weight 1 / π.
   *
   * @param size from 1 to the number of positive scores
   * @param seed the seed of the draws
   * @return the rows and their weights
   */
  public Sample sampleDistinct(int size, long seed) {
    return Sample.distinct(values, size, seed);
  }

  /** {@return the kernel that was used, with its length scales fixed in the points' units} */
  public Kernel kernel() {
    return kernel;
  }

  /** {@return how the scores were made, and any warnings} */
  public Provenance provenance() {
    return provenance;
  }

  private static double[] copy(double @Nullable [] bounds) {
    if (bounds == null) {
      throw new IllegalStateException("only scores computed with Method.tolerance have bounds");
    }
    return bounds.clone();
  }
}
