package dev.leverage.spark;

import dev.leverage.internal.store.SafeText;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Finds the bad input behind a failure of a Spark job. */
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

  /** Throws a refusal if Spark could not find, reach or parse a file, with the innermost reason. */
  static void rethrowUnreadable(Exception failure) {
    if (failure instanceof AnalysisException
        || failure instanceof IOException
        || failure instanceof UncheckedIOException) {
      throw new IllegalArgumentException(failure.getMessage(), failure);
    }
    String file = null;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SparkThrowable known
          && String.valueOf(known.getCondition()).startsWith("FAILED_READ_FILE")) {
        file = known.getMessageParameters().get("path");
      }
      if (file != null && cause.getCause() == null) {
        throw new IllegalArgumentException(
            "cannot read "
                + SafeText.path(file)
                + ": "
                + SafeText.safe(String.valueOf(cause.getMessage()), 300)
                + ". A table is Parquet, or CSV if its name ends in .csv or .csv.gz, with a cell for each column on every line",
            failure);
      }
    }
  }
}
