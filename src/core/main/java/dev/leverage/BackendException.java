package dev.leverage;

import org.jspecify.annotations.Nullable;

/** A back end cannot be used, or failed during a call. The message names the cause. */
public class BackendException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param message what went wrong and, where that is known, how to mend it
   */
  public BackendException(String message) {
    super(message);
  }

  /**
   * Creates the exception with the failure behind it.
   *
   * @param message what went wrong and, where that is known, how to mend it
   * @param cause the underlying failure, if any
   */
  public BackendException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
