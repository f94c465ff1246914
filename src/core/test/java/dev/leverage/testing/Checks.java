package dev.leverage.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.Provenance;
import dev.leverage.Scores;
import java.util.regex.Pattern;
import org.junit.jupiter.api.function.Executable;

/** Assertions that many tests share. */
public final class Checks {
  private Checks() {}

  public static void assertClose(double expected, double actual, double relative) {
    assertEquals(expected, actual, relative * Math.abs(expected));
  }

  public static void assertClose(double[] expected, double[] actual, double relative) {
    assertEquals(expected.length, actual.length);
    for (int i = 0; i < expected.length; i++) {
      assertEquals(expected[i], actual[i], relative * Math.abs(expected[i]), "at " + i);
    }
  }

  /** Expects an IllegalArgumentException whose message has each of the given parts. */
  public static void assertRefused(Executable call, String... parts) {
    String message = assertThrows(IllegalArgumentException.class, call).getMessage();
    for (String part : parts) {
      assertTrue(message.contains(part), message);
    }
  }

  /** Asserts that no structure and no float32 took the place of the dense solver. */
  public static void assertDense(Provenance provenance) {
    assertTrue(
        provenance.notes().stream()
            .noneMatch(
                note -> note.matches("(solved on a line|repeated rows|mixed precision with).*")),
        provenance::toString);
  }

  public static Scores assertDense(Scores scores) {
    assertDense(scores.provenance());
    return scores;
  }

  public static void assertNoted(Provenance provenance, String regex) {
    assertTrue(
        provenance.notes().stream().anyMatch(Pattern.compile(regex).asPredicate()),
        provenance::toString);
  }
}
