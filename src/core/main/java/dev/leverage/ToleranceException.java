package dev.leverage;

import java.util.Locale;

/** The bounds on the scores could not be brought within the tolerance that was asked for. */
public final class ToleranceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The relative width of the bounds. */
  private final double reached;

  /**
   * Creates the exception.
   *
   * @param wanted the tolerance that was asked for
   * @param reached the relative width of the bounds
   * @param reason why they are no closer, and what to try
   */
  public ToleranceException(double wanted, double reached, String reason) {
    super(
        String.format(
            Locale.ROOT,
            "the tolerance %s cannot be met: the bounds reached %.3g %s",
            wanted,
            reached,
            reason));
    this.reached = reached;
  }

  /** {@return the tolerance that was reached} */
  public double reached() {
    return reached;
  }
}
