package dev.leverage.cli.io;

/** Numbers of binary files: the kinds that Java 17 lacks, and how they are shown. */
final class Bits {
  private Bits() {}

  /** Both halves are exact, so their sum rounds once. */
  static double unsigned(long bits) {
    return (double) (bits >>> 32) * 0x1p32 + (double) (bits & 0xffffffffL);
  }

  /** IEEE binary16: a sign, 5 bits of exponent biased by 15, and 10 of fraction. */
  static double half(short bits) {
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    double size =
        switch (exponent) {
          case 0 -> fraction * 0x1p-24;
          case 31 -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb(1024.0 + fraction, exponent - 25);
        };
    return bits < 0 ? -size : size;
  }

  /** A whole number is often an identifier, and so gets no exponent. NaN is an empty cell. */
  static String text(Number number) {
    double value = number.doubleValue();
    if (Double.isNaN(value)) {
      return "";
    }
    return value == Math.rint(value) && Math.abs(value) <= 0x1p53
        ? Long.toString((long) value)
        : number.toString();
  }
}
