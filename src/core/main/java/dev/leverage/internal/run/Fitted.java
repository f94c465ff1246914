package dev.leverage.internal.run;

import dev.leverage.internal.kernel.PointSet;

/** A factorisation that stays on a device and answers queries. */
public interface Fitted {
  /**
   * For each query z, the share e = k_z' A^-1 k_z of k(z, z) that the points explain. The leverage
   * at z is (1 - e) k(0) / lambda.
   */
  double[] explained(Job job, PointSet queries);

  /** The scores of the fitted points. This may use the fit up, so it comes last. */
  HatDiagonal scores(Job job);

  /** The number of landmarks, or 0 for an exact fit. */
  int rank();

  /** The estimated median relative error, apart from rounding. */
  double error();
}
