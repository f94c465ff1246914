package dev.leverage.internal.spectral;

import static dev.leverage.internal.spectral.Spectra.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PolynomialParserTest {
  private record Expression(String text, double value) {}

  private static double evaluate(String text, double... w) {
    return PolynomialParser.parse("R", text).polynomial().at(w, 0);
  }

  private static Expression random(SplittableRandom random, int depth, double[] w) {
    if (depth == 0) {
      int c = random.nextInt(8);
      double number = random.nextInt(9) / 4.0;
      return random.nextBoolean()
          ? new Expression("w" + (c + 1), w[c])
          : new Expression("" + number, number);
    }
    Expression a = random(random, depth - 1, w);
    Expression b = random(random, depth - 1, w);
    return switch (random.nextInt(5)) {
      case 0 -> new Expression(a.text + " + " + b.text, a.value + b.value);
      case 1 -> new Expression(a.text + "-(" + b.text + ")", a.value - b.value);
      case 2 -> new Expression("(" + a.text + ") * (" + b.text + ")", a.value * b.value);
      case 3 -> new Expression("-(" + a.text + ")^2", -a.value * a.value);
      default -> new Expression("( " + a.text + " ) ** 2", a.value * a.value);
    };
  }

  @Test
  void expansionKeepsTheValue() {
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 500; i++) {
      double[] w = random.doubles(8, -1, 1).toArray();
      Expression e = random(random, 3, w);
      assertEquals(e.value, evaluate(e.text, w), 1e-10, e.text);
    }
    assertEquals(-8.5 + 20, evaluate("-w1^2 + .5 + 2e1*w1^0", 3), 0);
  }

  @Test
  void anyTextIsReadOrRefusedWithItsColumn() {
    SplittableRandom random = new SplittableRandom(2);
    String[] tokens = {"w1", "w", "9", ".", "e", "+", "-", "*", "^", "(", ")", " ", "/"};
    for (int i = 0; i < 3000; i++) {
      String text =
          random
              .ints(random.nextInt(8), 0, tokens.length)
              .mapToObj(t -> tokens[t])
              .collect(Collectors.joining());
      try {
        assertTrue(Double.isFinite(evaluate(text, 0.5)), text);
      } catch (IllegalArgumentException e) {
        assertTrue(e.getMessage().startsWith("R, column "), e.getMessage());
      }
    }
  }

  @Test
  void refusesPastEachLimit() {
    refuses("characters", () -> evaluate("1+".repeat(5000) + "1"));
    refuses("nested", () -> evaluate("(".repeat(33) + "1" + ")".repeat(33)));
    assertEquals(1, evaluate("(".repeat(32) + "1" + ")".repeat(32)));
    refuses("degree is above", () -> evaluate("w1^16*w2"));
    refuses("terms", () -> evaluate("(w1+w2+w3+w4+w5+w6+w7+w8)^16"));
    refuses("exponent", () -> evaluate("w1^99999999999"));
    refuses("exponent", () -> evaluate("w1^2.5"));
    refuses("coefficient", () -> evaluate("1e999"));
    refuses("w1 to w8", () -> evaluate("w12"));
    refuses("column 2", () -> evaluate("2w1"));
  }
}
