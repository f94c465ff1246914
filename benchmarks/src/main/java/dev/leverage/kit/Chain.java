package dev.leverage.kit;

import dev.leverage.Engine;
import dev.leverage.InsufficientMemoryException;
import dev.leverage.testing.Cases;
import dev.leverage.testing.TestBackend;
import java.util.List;

/**
 * {@code Chain RATE [mixed]}: checks the longest chain of points that memory allows, and time at
 * this many flop/s, against its closed form.
 */
public final class Chain {
  static final int LONGEST = 120_000;
  static final int LONGEST_MIXED = 180_000;

  private Chain() {}

  public static void main(String[] arguments) {
    double rate = Double.parseDouble(arguments[0]);
    boolean mixed = arguments.length > 1;
    int longest = mixed ? LONGEST_MIXED : LONGEST;
    try (Engine engine = TestBackend.engine()) {
      for (int n : Step.QUICK ? List.of(2000) : List.of(longest, 66_000, 33_000, 8000)) {
        if (1.2 * Step.flops(n) / rate > Step.secondsLeft()) {
          Step.say(
              "n = %d: not measured: it would take about %.0f s (--minutes)",
              n, Step.flops(n) / rate);
          continue;
        }
        try {
          double seconds =
              Step.seconds(
                  mixed
                      ? () -> Cases.checkMixedChain(engine, n)
                      : () -> Cases.checkChain(engine, n));
          Step.say(
              "n = %d: right to %s in every row that has a closed form, in %.2f s",
              n, mixed ? "1e-6" : "1e-12", seconds);
          Step.figure("chain." + n, seconds);
          return;
        } catch (InsufficientMemoryException e) {
          Step.say(
              "n = %d: not measured: %d bytes needed, %d free", n, e.bytesNeeded(), e.bytesFree());
        }
      }
    }
    throw new AssertionError("no chain was checked");
  }
}
