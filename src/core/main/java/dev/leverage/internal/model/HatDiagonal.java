package dev.leverage.internal.model;

/** Scores h_i, and beside them 1 - h_i, each computed so that it is accurate when it is small. */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record HatDiagonal(double[] scores, double[] complements) {
  public HatDiagonal(int n) {
    this(new double[n], new double[n]);
  }

  /** Stores row i from two independent evaluations, trusting the smaller. */
  public void set(int i, double score, double complement) {
    scores[i] = complement < 0.5 ? 1 - complement : Math.max(0, score);
    complements[i] = complement < 0.5 ? complement : 1 - scores[i];
  }
}
