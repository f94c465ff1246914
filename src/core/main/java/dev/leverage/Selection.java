package dev.leverage;

import dev.leverage.internal.task.SelectionTask;

/** The points to label next. Immutable. */
public final class Selection {
  private final SelectionTask chosen;

  Selection(SelectionTask chosen) {
    this.chosen = chosen;
  }

  /** {@return their indices in the pool, in order of choice} */
  public int[] indices() {
    return chosen.rows().clone();
  }

  /** {@return the variance of each, given the labelled points and those chosen before it} */
  public double[] variances() {
    return chosen.variances().clone();
  }

  /** {@return the kernel that was used, with its length scales fixed in the points' units} */
  public Kernel kernel() {
    return new Kernel(chosen.kernel());
  }

  /** {@return how the points were chosen, and any warnings} */
  public Provenance provenance() {
    return new Provenance(chosen.report());
  }
}
