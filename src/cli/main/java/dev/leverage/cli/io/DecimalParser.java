package dev.leverage.cli.io;

/**
 * Converts decimal notation to the nearest double. Library parsers accept 1.5f and 0x1p3 and throw
 * for every label, so they need a scan of the syntax first, which slows a large file by a quarter.
 */
final class DecimalParser {
  /** The powers of ten that a double holds exactly. */
  private static final double[] POWERS = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22
  };

  /** The digits that 64 unsigned bits always hold. */
  private static final int MOST_DIGITS = 19;

  private static final char MINUS_SIGN = '\u2212';

  private DecimalParser() {}

  /**
   * Returns the number in {@code text[from, to)}, or NaN if there is anything else. Unlike {@link
   * Double#parseDouble}, takes no type suffix, hexadecimal or word, and allocates nothing as a
   * rule.
   */
  static double parse(char[] text, int from, int to, char mark) {
    if (from == to) {
      return Double.NaN;
    }
    boolean negative = text[from] == '-' || text[from] == MINUS_SIGN;
    int start = negative || text[from] == '+' ? from + 1 : from;
    long mantissa = 0;
    int point = -1;
    int i = start;
    for (; i < to && isDigit(text[i]); i++) {
      mantissa = 10 * mantissa + (text[i] - '0');
    }
    if (i < to && text[i] == mark) {
      point = i++;
      for (; i < to && isDigit(text[i]); i++) {
        mantissa = 10 * mantissa + (text[i] - '0');
      }
    }
    int significant = i - start - (point < 0 ? 0 : 1);
    for (int k = start; significant > MOST_DIGITS && (text[k] == '0' || k == point); k++) {
      significant -= k == point ? 0 : 1;
    }
    // "1." is a number, but "1," is a number and a separator.
    if (i - start == (point < 0 ? 0 : 1) || (mark == ',' && point == i - 1)) {
      return Double.NaN;
    }
    int exponent = point < 0 ? 0 : point + 1 - i;
    if (i < to) {
      if ((text[i] != 'e' && text[i] != 'E') || ++i == to) {
        return Double.NaN;
      }
      int sign = text[i] == '-' ? -1 : 1;
      if ((sign < 0 || text[i] == '+') && ++i == to) {
        return Double.NaN;
      }
      int written = 0;
      for (; i < to; i++) {
        if (!isDigit(text[i])) {
          return Double.NaN;
        }
        written = Math.min(10 * written + (text[i] - '0'), 100_000_000);
      }
      exponent += sign * written;
    }
    double value = significant <= MOST_DIGITS ? scale(mantissa, exponent) : Double.NaN;
    if (Double.isNaN(value)) {
      value = Double.parseDouble(new String(text, start, to - start).replace(mark, '.'));
    }
    return negative ? -value : value;
  }

  static boolean isDigit(char c) {
    return (char) (c - '0') < 10;
  }

  /** Returns m 10^e for unsigned m, correctly rounded, or NaN where that is not certain. */
  private static double scale(long m, int e) {
    if (Math.abs(e) >= POWERS.length) {
      return Double.NaN;
    }
    double power = POWERS[Math.abs(e)];
    if (m >>> 53 == 0) {
      // Both operands are exact, so there is one rounding (Clinger, 1990).
      return e < 0 ? (double) m / power : (double) m * power;
    }
    if (e > 0) {
      return Double.NaN;
    }
    // With m = high + low, both exact, m / power = q + (high - q power + low) / power. The last
    // term errs by less than 2^-90 q, so the sum is certain if it survives a larger nudge.
    double high = (double) (m >>> 11) * 0x1p11;
    double q = high / power;
    double rest = (Math.fma(-q, power, high) + (double) (m & 0x7ff)) / power;
    double nudge = q * 0x1p-80;
    double above = q + (rest + nudge);
    return above == q + (rest - nudge) ? above : Double.NaN;
  }
}
