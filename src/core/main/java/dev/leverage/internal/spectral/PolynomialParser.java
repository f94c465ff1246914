package dev.leverage.internal.spectral;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and expands a polynomial.
 *
 * <pre>
 * sum     = product { ("+" | "-") product }
 * product = signed { "*" signed }
 * signed  = { "+" | "-" } atom [ ("^" | "**") digits ]
 * atom    = number | "w1" ... "w8" | "(" sum ")"
 * </pre>
 */
final class PolynomialParser {
  private static final int MOST_CHARACTERS = 10_000;
  private static final int MOST_NESTING = 32;
  private static final int MOST_WORK = 2_000_000;
  private static final Pattern NUMBER =
      Pattern.compile("(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
  private static final Pattern VARIABLE = Pattern.compile("w[1-8](?!\\d)");
  private static final Pattern EXPONENT = Pattern.compile("(1[0-6]|\\d)(?![\\d.eE])");

  /** The polynomial, and the highest variable in its text, from 1. */
  record Parsed(Polynomial polynomial, int variables) {}

  private final String text;
  private int at;
  private int variables;
  private int work;

  private PolynomialParser(String text) {
    this.text = text;
  }

  /** An error starts with the name, and gives the column. */
  static Parsed parse(String name, String text) {
    if (text.length() > MOST_CHARACTERS) {
      throw new IllegalArgumentException(
          name + " has more than " + MOST_CHARACTERS + " characters");
    }
    PolynomialParser parser = new PolynomialParser(text);
    try {
      Polynomial polynomial = parser.sum(0);
      if (parser.at < text.length()) {
        throw new IllegalArgumentException("expected +, -, * or the end");
      }
      return new Parsed(polynomial, parser.variables);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          name + ", column " + (parser.at + 1) + ": " + e.getMessage(), e);
    }
  }

  private Polynomial sum(int depth) {
    if (depth > MOST_NESTING) {
      throw new IllegalArgumentException("more than " + MOST_NESTING + " nested parentheses");
    }
    Polynomial sum = product(depth);
    for (int sign = sign(); sign != 0; sign = sign()) {
      spend(sum.terms());
      sum = sum.plus(sign, product(depth));
    }
    return sum;
  }

  private Polynomial product(int depth) {
    Polynomial product = signed(depth);
    while (take("*")) {
      product = times(product, signed(depth));
    }
    return product;
  }

  private Polynomial signed(int depth) {
    int sign = 1;
    for (int next = sign(); next != 0; next = sign()) {
      sign *= next;
    }
    Polynomial base = atom(depth);
    int exponent = 1;
    if (take("^") || take("**")) {
      exponent = Integer.parseInt(match(EXPONENT, "a whole exponent from 0 to 16"));
    }
    Polynomial power = Polynomial.constant(sign);
    for (int k = 0; k < exponent; k++) {
      power = times(power, base);
    }
    return power;
  }

  private Polynomial atom(int depth) {
    if (take("(")) {
      Polynomial inner = sum(depth + 1);
      if (!take(")")) {
        throw new IllegalArgumentException("expected +, -, * or )");
      }
      return inner;
    }
    if (text.startsWith("w", at)) {
      int index = match(VARIABLE, "a variable from w1 to w8").charAt(1) - '0';
      variables = Math.max(variables, index);
      return Polynomial.variable(index - 1);
    }
    return Polynomial.constant(Double.parseDouble(match(NUMBER, "a number, w1 to w8, or (")));
  }

  private Polynomial times(Polynomial a, Polynomial b) {
    spend(a.terms() * b.terms());
    return a.times(b);
  }

  private void spend(int operations) {
    work += operations;
    if (work > MOST_WORK) {
      throw new IllegalArgumentException("expanding it takes over " + MOST_WORK + " operations");
    }
  }

  private int sign() {
    return take("+") ? 1 : take("-") ? -1 : 0;
  }

  private void skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private boolean take(String token) {
    skipSpace();
    boolean found = text.startsWith(token, at);
    at += found ? token.length() : 0;
    return found;
  }

  private String match(Pattern pattern, String expected) {
    skipSpace();
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      throw new IllegalArgumentException("expected " + expected);
    }
    at = matcher.end();
    return matcher.group();
  }
}
