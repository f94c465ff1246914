package dev.leverage;

import dev.leverage.internal.task.outliers.Ranking;

/** Rows ranked by how little the other rows explain them, in input order. Immutable. */
public final class Outliers {
  private final Ranking ranking;

  Outliers(Ranking ranking) {
    this.ranking = ranking;
  }

  /** {@return each row's leverage in a fit that does not hold it. Higher is more outlying} */
  public double[] scores() {
    return ranking.scores();
  }

  /** {@return each row's rank, from 1 for the most outlying. Equal scores rank in input order} */
  public int[] ranks() {
    return ranking.ranks();
  }

  /** {@return whether each row is an outlier, by a rule that a later release may make better} */
  public boolean[] flags() {
    return ranking.flags();
  }

  /**
   * Flags by an expected share of outliers, as PyOD does. Of the fitted rows it flags the share
   * that ranks highest, or fewer where equal scores lie on the boundary. Of queries it flags those
   * that would rank within that share of the clean rows, which is a p-value of at most that share.
   * No p-value is below 1 / (n + 1), so a smaller share flags no query.
   *
   * @param share above 0 and up to 0.5
   * @return the same ranking with those flags
   */
  public Outliers withContamination(double share) {
    return new Outliers(ranking.withContamination(share));
  }

  /**
   * Returns the conformal p-value of each query: the share of the clean rows, and the query itself,
   * that score at least as high.
   *
   * @return a copy of the p-values
   * @throws IllegalStateException unless queries were scored against clean points
   */
  public double[] pValues() {
    double[] pValues = ranking.pValues();
    if (pValues == null) {
      throw new IllegalStateException(
          "only queries that are scored against clean points have p-values");
    }
    return pValues.clone();
  }

  /** {@return the kernel that was used, with its length scales fixed in the points' units} */
  public Kernel kernel() {
    return new Kernel(ranking.kernel());
  }

  /** {@return the regularisation λ that was used} */
  public double lambda() {
    return ranking.lambda();
  }

  /** {@return how the scores were made, and any warnings} */
  public Provenance provenance() {
    return new Provenance(ranking.report());
  }
}
