package dev.leverage.testing;

import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Assumptions;

/** For tests that need more than a JDK. */
public final class Needs {
  private Needs() {}

  /** Skips the test and says what is missing, or fails it where skips are forbidden. */
  public static void that(boolean present, String missing) {
    if (!present) {
      assertFalse(Boolean.getBoolean("leverage.test.noSkips"), "skips are forbidden: " + missing);
      System.err.println("skipped: " + missing);
      Assumptions.abort(missing);
    }
  }
}
