package dev.leverage.internal.model;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.store.Archive;

/** A fitted function. */
public interface Predictor {
  /** The constant term. */
  double constant();

  /** The work on the device. */
  double flopsPerQuery();

  double[] at(Job job, PointSet queries);

  void store(Archive archive);
}
