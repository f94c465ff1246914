package dev.leverage.cli;

import java.math.BigDecimal;
import java.util.Arrays;

/** Lists of numbers in an option. */
final class Numbers {
  private Numbers() {}

  static double[] list(String option, String text) {
    try {
      // Unlike parseDouble, BigDecimal takes decimal numbers only: no NaN, no 1.5f.
      return Arrays.stream(text.split(",", -1))
          .mapToDouble(item -> new BigDecimal(item.strip()).doubleValue())
          .toArray();
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          option + " takes numbers separated by commas, such as 0.5,2, not '" + text + "'", e);
    }
  }
}
