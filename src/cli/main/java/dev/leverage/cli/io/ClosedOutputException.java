package dev.leverage.cli.io;

/** The reader of standard output has gone, as {@code head} does. The command should end quietly. */
public final class ClosedOutputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ClosedOutputException() {
    super("standard output is closed");
  }
}
