package dev.leverage.internal.run;

import dev.leverage.internal.kernel.PointSet;

/** A fitted function. */
public interface Predictor {
  /** The constant term. */
  double constant();

  /** The work on the device. */
  double flopsPerQuery();

  double[] at(Job job, PointSet queries);
}
