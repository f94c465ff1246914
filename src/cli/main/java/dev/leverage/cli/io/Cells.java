package dev.leverage.cli.io;

import java.util.Locale;
import java.util.Set;

/** Tells what a cell's text is. The common path, a plain number, does not come here. */
final class Cells {
  private static final Set<String> MISSING =
      Set.of(
          "", "na", "n/a", "n.a.", "nan", "-nan", "+nan", "<na>", "null", "none", "missing", "?",
          "-", "--", ".", "\\n", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?",
          "#null!");
  private static final Set<String> INFINITE =
      Set.of("inf", "-inf", "+inf", "infinity", "-infinity", "+infinity");
  private static final String GROUPING = ".,' \u2019\u00a0\u202f";

  private Cells() {}

  static boolean isMissing(String cell) {
    return MISSING.contains(cell.toLowerCase(Locale.ROOT));
  }

  static boolean isInfinite(String cell) {
    return INFINITE.contains(cell.toLowerCase(Locale.ROOT));
  }

  /** Whether the cell is a number with either decimal mark. */
  static boolean isNumber(String cell) {
    return !Double.isNaN(value(cell, '.')) || !Double.isNaN(value(cell, ',')) || isInfinite(cell);
  }

  static boolean isInteger(String cell) {
    return !cell.isEmpty()
        && digitsEnd(cell, cell.length() > 1 && cell.charAt(0) == '-' ? 1 : 0) == cell.length();
  }

  /** Returns the number, whose thousands may be set apart in strict groups of three, or NaN. */
  static double value(String cell, char mark) {
    double plain = Decimals.parse(cell.toCharArray(), 0, cell.length(), mark);
    if (!Double.isNaN(plain) || cell.length() < 5) {
      return plain;
    }
    int start = "+-\u2212".indexOf(cell.charAt(0)) < 0 ? 0 : 1;
    int i = digitsEnd(cell, start);
    if (i == start || i > start + 3 || cell.charAt(start) == '0') {
      return Double.NaN;
    }
    char group = cell.charAt(i);
    if (group == mark || GROUPING.indexOf(group) < 0) {
      return Double.NaN;
    }
    StringBuilder bare = new StringBuilder().append(cell, 0, i);
    for (; i < cell.length() && cell.charAt(i) == group; i += 4) {
      if (digitsEnd(cell, i + 1) != i + 4) {
        return Double.NaN;
      }
      bare.append(cell, i + 1, i + 4);
    }
    bare.append(cell, i, cell.length());
    return Decimals.parse(bare.toString().toCharArray(), 0, bare.length(), mark);
  }

  /**
   * Whether text was probably meant as a number, as 1.5f, $12, 5 %, 2.5 kg, 0x1p3 and 1.0D+03 were,
   * and dates, times and codes were not.
   */
  static boolean resemblesNumber(String cell) {
    int from = 0;
    while (from < cell.length() && isDecoration(cell.charAt(from))) {
      from++;
    }
    int to = from;
    while (to < cell.length()
        && (Decimals.isDigit(cell.charAt(to)) || GROUPING.indexOf(cell.charAt(to)) >= 0)) {
      to++;
    }
    String number = cell.substring(from, to).strip();
    if (!isNumber(number)) {
      return false;
    }
    String rest = cell.substring(to);
    if (rest.isEmpty() || (rest.length() == 1 && isDecoration(rest.charAt(0)))) {
      return true;
    }
    return isInteger(number)
        ? number.equals("0") && rest.charAt(0) == 'x' && rest.indexOf('p') > 0
        : rest.length() <= 5 && rest.charAt(0) != ':';
  }

  private static boolean isDecoration(char c) {
    return "+-\u2212 \u00a0%()[]<>='".indexOf(c) >= 0
        || Character.getType(c) == Character.CURRENCY_SYMBOL;
  }

  private static int digitsEnd(String cell, int from) {
    int i = from;
    while (i < cell.length() && Decimals.isDigit(cell.charAt(i))) {
      i++;
    }
    return i;
  }
}
