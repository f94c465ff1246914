package dev.leverage.internal.spectral;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A polynomial in w1 to w8. A monomial is a long with one byte for each exponent. */
final class Polynomial {
  static final int MOST_VARIABLES = 8;
  static final int MOST_DEGREE = 16;
  static final int MOST_TERMS = 500;

  private final long[] monomials;
  private final double[] coefficients;

  private Polynomial(SortedMap<Long, Double> terms) {
    terms.values().removeIf(c -> c == 0);
    monomials = terms.keySet().stream().mapToLong(m -> m).toArray();
    coefficients = terms.values().stream().mapToDouble(c -> c).toArray();
    if (monomials.length > MOST_TERMS) {
      throw new IllegalArgumentException("it has more than " + MOST_TERMS + " terms when expanded");
    }
    for (double c : coefficients) {
      if (!(Math.abs(c) >= 1e-30 && Math.abs(c) <= 1e30)) {
        throw new IllegalArgumentException("a coefficient is outside 1e-30 to 1e30 in size");
      }
    }
  }

  static Polynomial constant(double value) {
    return new Polynomial(new TreeMap<>(Map.of(0L, value)));
  }

  /** The variable with this index, from 0. */
  static Polynomial variable(int index) {
    return new Polynomial(new TreeMap<>(Map.of(1L << (8 * index), 1.0)));
  }

  /** this + sign * other. */
  Polynomial plus(double sign, Polynomial other) {
    TreeMap<Long, Double> terms = new TreeMap<>();
    for (int i = 0; i < terms(); i++) {
      terms.put(monomials[i], coefficients[i]);
    }
    for (int i = 0; i < other.terms(); i++) {
      terms.merge(other.monomials[i], sign * other.coefficients[i], Double::sum);
    }
    return new Polynomial(terms);
  }

  Polynomial times(Polynomial other) {
    if (degree() + other.degree() > MOST_DEGREE) {
      throw new IllegalArgumentException("its degree is above " + MOST_DEGREE);
    }
    TreeMap<Long, Double> terms = new TreeMap<>();
    for (int i = 0; i < terms(); i++) {
      for (int j = 0; j < other.terms(); j++) {
        terms.merge(
            monomials[i] + other.monomials[j],
            coefficients[i] * other.coefficients[j],
            Double::sum);
      }
    }
    return new Polynomial(terms);
  }

  int terms() {
    return monomials.length;
  }

  /** The highest degree of a term, and 0 if there is none. */
  int degree() {
    int most = 0;
    for (long monomial : monomials) {
      most = Math.max(most, degreeOf(monomial));
    }
    return most;
  }

  /** Multiplying by 0x0101... sums the bytes into the top one. */
  private static int degreeOf(long monomial) {
    return (int) ((monomial * 0x0101010101010101L) >>> 56);
  }

  /** Adds the terms of degree k at w to parts[k], and their absolute values to sizes[k]. */
  void addParts(double[] w, double[] parts, double[] sizes) {
    for (int i = 0; i < monomials.length; i++) {
      double term = term(i, w);
      parts[degreeOf(monomials[i])] += term;
      sizes[degreeOf(monomials[i])] += Math.abs(term);
    }
  }

  /** The value at w, raised by {@code slack} times the absolute value of each term. */
  double at(double[] w, double slack) {
    double sum = 0;
    for (int i = 0; i < monomials.length; i++) {
      double term = term(i, w);
      sum += term + slack * Math.abs(term);
    }
    return sum;
  }

  private double term(int i, double[] w) {
    double term = coefficients[i];
    int c = 0;
    for (long rest = monomials[i]; rest != 0; rest >>>= 8) {
      for (long power = rest & 255; power > 0; power--) {
        term *= w[c];
      }
      c++;
    }
    return term;
  }
}
