package dev.leverage.internal.kernel;

/** Evaluates a profile on a strip of squared distances, in short passes that become SIMD code. */
public final class ProfileStrip {
  // exp(-t) = 2^(-n / 256) exp(r), where n is the whole number nearest to 256 t / ln 2.
  private static final int STEPS = 256;
  private static final double PER_STEP = STEPS / Math.log(2);
  private static final double STEP_HIGH = 0x1.62e42fee00000p-1 / STEPS;
  private static final double STEP_LOW = 0x1.a39ef35793c76p-33 / STEPS;

  /** Adding this rounds a small number to a whole one, which is left in the low bits. */
  private static final double ROUND = 0x1.8p52;

  private static final long[] POWERS = new long[STEPS];

  static {
    for (int j = 0; j < STEPS; j++) {
      POWERS[j] = Double.doubleToRawLongBits(Math.pow(2, -(double) j / STEPS));
    }
  }

  private final Profile profile;
  private final double[] rounded;
  private final double[] factor;

  /** For strips of up to {@code length} values. One thread uses an instance. */
  public ProfileStrip(Profile profile, int length) {
    this.profile = profile;
    rounded = new double[length];
    factor = new double[length];
  }

  /** Replaces each of the first {@code count} squared distances by the kernel's value. */
  public void apply(double[] s, int count) {
    double[] table = profile.table();
    switch (profile.form()) {
      case GAUSSIAN -> halve(s, count);
      case HALF_INTEGER -> root(table[0], s, count);
      case TABULATED_LOG -> OctaveTable.evaluate(table, s, count);
      case TABULATED -> {
        OctaveTable.evaluate(table, s, count);
        complement(s, count);
        return;
      }
    }
    reduce(s, rounded, factor, count);
    exponential(factor, count);
    if (profile.form() == Profile.Form.HALF_INTEGER && table[1] != 0) {
      polynomial(table[1], table[2], s, factor, count);
    }
    scale(s, rounded, factor, count);
  }

  private static void halve(double[] s, int count) {
    for (int i = 0; i < count; i++) {
      s[i] *= 0.5;
    }
  }

  private static void root(double times, double[] s, int count) {
    for (int i = 0; i < count; i++) {
      s[i] = Math.sqrt(times * s[i]);
    }
  }

  private static void complement(double[] v, int count) {
    for (int i = 0; i < count; i++) {
      v[i] = v[i] < Profile.CUTOFF ? 1 - v[i] : 0;
    }
  }

  private static void reduce(double[] t, double[] rounded, double[] r, int count) {
    for (int i = 0; i < count; i++) {
      double shifted = t[i] * PER_STEP + ROUND;
      double n = shifted - ROUND;
      rounded[i] = shifted;
      r[i] = n * STEP_HIGH - t[i] + n * STEP_LOW;
    }
  }

  /** With |r| at most ln 2 / 512, the first term left out is below 4e-17. */
  private static void exponential(double[] r, int count) {
    for (int i = 0; i < count; i++) {
      double x = r[i];
      r[i] = 1 + x * (1 + x * (0.5 + x * (1.0 / 6 + x * (1.0 / 24))));
    }
  }

  private static void polynomial(double c1, double c2, double[] t, double[] factor, int count) {
    for (int i = 0; i < count; i++) {
      factor[i] *= 1 + t[i] * (c1 + t[i] * c2);
    }
  }

  /** The one scalar pass: Java 17 does not vectorise a move between doubles and their bits. */
  private static void scale(double[] t, double[] rounded, double[] factor, int count) {
    for (int i = 0; i < count; i++) {
      long n = Double.doubleToRawLongBits(rounded[i]);
      long power = POWERS[(int) n & (STEPS - 1)] - (n >>> 8 << 52);
      t[i] = t[i] < Profile.CUTOFF ? factor[i] * Double.longBitsToDouble(power) : 0;
    }
  }
}
