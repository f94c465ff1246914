package dev.leverage.internal.spectral;

import dev.leverage.internal.kernel.OctaveTable;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Tabulates 1 - k / k(0) in s = x^2 from a spectrum in one dimension. */
final class KernelTable {
  private static final double TOLERANCE = 1e-13;
  private static final int MOST_CUTS = 8;

  /** The limit on the kernel's reach times the spectrum's, which is what one value costs. */
  private static final double MOST_RADIANS = 4000;

  private KernelTable() {}

  static double[] of(RadialSpectrum spectrum) {
    double edge = spectrum.edge().applyAsDouble(Double.NEGATIVE_INFINITY);
    double base = spectrum.level().applyAsDouble(0);
    Hankel kernel = new Hankel(spectrum, rho -> base - spectrum.level().applyAsDouble(rho), edge);
    DoubleUnaryOperator v = s -> 1 - kernel.at(Math.sqrt(s));
    double scale = Math.scalb(1.0, -2 * Math.getExponent(edge));
    double end = scale;
    while (!hasDied(kernel, end)) {
      end *= 2;
      if (Math.sqrt(end) * edge > MOST_RADIANS) {
        throw new IllegalArgumentException(
            "the kernel cannot be tabulated: it decays too slowly beside its finest detail");
      }
    }
    // Below the first octave, 1 - k is its leading power of s to within s / scale.
    double first = scale * 0x1p-48;
    double power = Math.min(1, spectrum.decay() / 2);
    double factor = Math.max(0, v.applyAsDouble(first)) / Math.pow(first, power);
    // Every octave is cut alike, so the finest that an octave needs is found one octave at a time.
    int cuts = 2;
    for (double from = scale; from < end; from *= 2) {
      while (!matches(v, OctaveTable.of(v, from, 2 * from, cuts, 0, 0), from, cuts)) {
        if (++cuts > MOST_CUTS) {
          throw new IllegalArgumentException(
              "the kernel cannot be tabulated: it oscillates too long");
        }
      }
    }
    // The many octaves near 0 are smooth, and finer pieces of them come from a coarse table.
    double[] near = OctaveTable.of(v, first, scale, 2, factor, power);
    return OctaveTable.of(
        s -> s < scale ? lookUp(near, s) : v.applyAsDouble(s), first, end, cuts, factor, power);
  }

  private static boolean hasDied(Hankel kernel, double s) {
    return IntStream.range(0, 12)
        .allMatch(j -> Math.abs(kernel.at(Math.sqrt(s * (1 + j * j / 121.0)))) < TOLERANCE / 4);
  }

  private static boolean matches(DoubleUnaryOperator v, double[] table, double from, int cuts) {
    return IntStream.range(0, 2 << cuts)
        .mapToDouble(j -> from * (1 + (double) j / (2 << cuts)))
        .allMatch(s -> Math.abs(lookUp(table, s) - v.applyAsDouble(s)) <= TOLERANCE);
  }

  private static double lookUp(double[] table, double s) {
    double[] value = {s};
    OctaveTable.evaluate(table, value, 1);
    return value[0];
  }
}
