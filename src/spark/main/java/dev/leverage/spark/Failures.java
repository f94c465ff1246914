package dev.leverage.spark;

/** Finds the library's own words within a failure of a Spark job. */
final class Failures {
  private Failures() {}

  /** Throws a refusal of the input, if one lies behind this failure, as a single process would. */
  static void rethrowRefusal(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      StackTraceElement[] trace = cause.getStackTrace();
      if (cause instanceof IllegalArgumentException
          && trace.length > 0
          && trace[0].getClassName().startsWith("dev.leverage.")) {
        throw new IllegalArgumentException(cause.getMessage(), failure);
      }
    }
  }
}
