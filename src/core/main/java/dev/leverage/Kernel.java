package dev.leverage;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.MedianDistance;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.kernel.Profile;
import dev.leverage.internal.spectral.SpectralModel;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A kernel and its length scales. Immutable.
 *
 * <p>Below, r is the Euclidean distance after dividing each coordinate by its length scale. A
 * factory with length scales takes one, one for each coordinate, or none. With none, the length
 * scale is the median of the nonzero distances between the points, or 1 where all points coincide.
 */
public final class Kernel {
  private static final double SMALLEST_SCALE = 1e-300;
  private static final double LARGEST_SCALE = 1e300;

  private final Family family;
  private final double[] lengthScales;
  private final boolean standardized;

  private sealed interface Family {}

  private record Matern(double nu) implements Family {}

  private record Linear(boolean intercept) implements Family {}

  /** Equal by its text, whatever the model's identity. */
  private record Polynomial(String text, SpectralModel model) implements Family {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Polynomial that && text.equals(that.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  private Kernel(Family family, double[] lengthScales, boolean standardized) {
    this.family = family;
    this.lengthScales = lengthScales.clone();
    this.standardized = standardized;
    for (double scale : this.lengthScales) {
      if (!(scale >= SMALLEST_SCALE && scale <= LARGEST_SCALE)) {
        throw new IllegalArgumentException(
            "a length scale must be positive, from 1e-300 to 1e300, not " + scale);
      }
    }
  }

  /**
   * The Laplace kernel exp(-r), which is the Matérn kernel of order 1/2.
   *
   * @param lengthScales one, one for each coordinate, or none for the median distance
   * @return the kernel
   */
  public static Kernel laplace(double... lengthScales) {
    return matern(0.5, lengthScales);
  }

  /**
   * The Gaussian kernel exp(-r²/2), which is the limit of the Matérn kernels.
   *
   * @param lengthScales one, one for each coordinate, or none for the median distance
   * @return the kernel
   */
  public static Kernel gaussian(double... lengthScales) {
    return matern(Double.POSITIVE_INFINITY, lengthScales);
  }

  /**
   * The Matérn kernel 2^(1-ν) / Γ(ν) · t^ν K_ν(t), where t = √(2ν) r.
   *
   * @param nu the order ν, from 0.05 to 200, or infinity for the Gaussian kernel
   * @param lengthScales one, one for each coordinate, or none for the median distance
   * @return the kernel
   */
  public static Kernel matern(double nu, double... lengthScales) {
    if (!(nu >= 0.05 && nu <= 200) && nu != Double.POSITIVE_INFINITY) {
      throw new IllegalArgumentException(
          "nu must be from 0.05 to 200, not "
              + nu
              + ". The Gaussian kernel is the limit of large nu");
    }
    return new Kernel(new Matern(nu), lengthScales, false);
  }

  /**
   * The kernel on a line whose Fourier transform is (R + Q)^-γ, such as a Sobolev kernel. It is
   * tabulated from that transform. Its length scale is 1, and its k(0) need not be. In more
   * dimensions, {@link Spectrum#polynomial} gives the spectral quantities only.
   *
   * @param r a polynomial in w1, at least 1 and of lower degree than Q
   * @param q a positive multiple of w1^(2s)
   * @param gamma the exponent γ, with 2sγ &gt; 1
   * @return the kernel
   */
  public static Kernel polynomial(String r, String q, double gamma) {
    SpectralModel model = SpectralModel.polynomial(r, q, gamma, 0);
    requireLine(model.dimension());
    return new Kernel(
        new Polynomial("R = " + r + ", Q = " + q + ", gamma = " + gamma, model),
        new double[] {1},
        false);
  }

  /**
   * The linear kernel x · y, for scores and regression. It takes λ = 0, where the scores are the
   * hat values of the matrix, whatever its rank. It is always exact, and runs on the CPU.
   *
   * @return the kernel
   */
  public static Kernel linear() {
    return new Kernel(new Linear(false), new double[0], false);
  }

  /**
   * {@return the {@link #linear} kernel with a column of ones that is not penalised, as in R's
   * hatvalues}
   */
  public static Kernel linearWithIntercept() {
    return new Kernel(new Linear(true), new double[0], false);
  }

  /**
   * Measures each coordinate in standard deviations of the fitted points (with divisor n), as if
   * the points and any queries had been standardised alike. A constant coordinate keeps its unit.
   * Densities stay in the units of the input. Standardising also centres, which only a linear
   * kernel without an intercept notices: its fit passes through 0 at the mean.
   *
   * @return the kernel, with its length scales counted in standard deviations
   */
  public Kernel standardized() {
    if (family instanceof Polynomial) {
      throw new IllegalArgumentException(
          "a polynomial spectrum is in the units of the points, and cannot be standardized");
    }
    return new Kernel(family, lengthScales, true);
  }

  /**
   * Returns the order of a Matérn kernel.
   *
   * @return ν, which is 1/2 for the Laplace and infinity for the Gaussian kernel
   * @throws IllegalStateException for a linear or polynomial kernel
   */
  public double nu() {
    if (family instanceof Matern matern) {
      return matern.nu();
    }
    throw new IllegalStateException("the kernel has no order: " + this);
  }

  /** {@return the length scales, or an empty array where the points decide} */
  public double[] lengthScales() {
    return lengthScales.clone();
  }

  /** The same kernel with its length scales fixed in the points' own units. */
  Kernel resolve(PointSet points, Consumer<String> notes) {
    int d = points.dimension();
    if (isLinear() || (!standardized && lengthScales.length > 0)) {
      return this;
    }
    double[] units = standardized ? points.deviations() : new double[d];
    Arrays.setAll(units, c -> units[c] == 0 ? 1 : units[c]);
    Kernel scaled = this;
    if (lengthScales.length == 0) {
      MedianDistance median = MedianDistance.of(points, units);
      notes.accept(
          "length scale "
              + median.value()
              + (standardized ? " standard deviations" : "")
              + ", the median distance"
              + (median.exact() ? "" : " of " + MedianDistance.SAMPLED_PAIRS + " random pairs"));
      scaled = new Kernel(family, new double[] {median.value()}, false);
    }
    if (!standardized) {
      return scaled;
    }
    double[] scales = scaled.scalesFor(d);
    Arrays.setAll(scales, c -> scales[c] * units[c]);
    return new Kernel(family, scales, false);
  }

  /** What back ends evaluate. The length scales are fixed. */
  KernelFunction function(int dimension) {
    Profile profile =
        family instanceof Matern matern
            ? Profile.matern(matern.nu())
            : spectrum(dimension).profile();
    return new KernelFunction(profile, scalesFor(dimension));
  }

  /** The Fourier transform. */
  SpectralModel spectrum(int dimension) {
    requireStationary("a spectrum");
    if (family instanceof Polynomial polynomial) {
      requireLine(dimension);
      return polynomial.model();
    }
    if (standardized || lengthScales.length == 0) {
      throw new IllegalArgumentException(
          "a spectrum needs fixed length scales: there are no points to take a median or deviations from");
    }
    if (dimension < 1) {
      throw new IllegalArgumentException("the dimension must be positive, not " + dimension);
    }
    return SpectralModel.matern(nu(), scalesFor(dimension));
  }

  /** k(0), by which {@link #function} is divided. */
  double variance() {
    return family instanceof Polynomial polynomial ? polynomial.model().variance() : 1;
  }

  /** The same family with other length scales. */
  Kernel withLengthScales(double... others) {
    return new Kernel(family, others, standardized);
  }

  /** A linear kernel with the column of ones. */
  Kernel withIntercept() {
    return new Kernel(new Linear(true), lengthScales, standardized);
  }

  boolean isLinear() {
    return family instanceof Linear;
  }

  boolean hasIntercept() {
    return family instanceof Linear linear && linear.intercept();
  }

  boolean isStandardized() {
    return standardized;
  }

  void requireStationary(String what) {
    if (isLinear()) {
      throw new IllegalArgumentException(
          what + " needs a translation-invariant kernel, which the linear kernel is not");
    }
  }

  private static void requireLine(int dimension) {
    if (dimension != 1) {
      throw new IllegalArgumentException(
          "a polynomial spectrum is a kernel in one dimension only, not in "
              + dimension
              + ". In more, it gives the spectral quantities");
    }
  }

  private double[] scalesFor(int dimension) {
    if (lengthScales.length != 1 && lengthScales.length != dimension) {
      throw new IllegalArgumentException(
          "there are "
              + lengthScales.length
              + " length scales for "
              + dimension
              + " coordinates: give one, or one for each");
    }
    double[] scales = new double[dimension];
    Arrays.setAll(scales, c -> lengthScales[c % lengthScales.length]);
    return scales;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Kernel that
        && family.equals(that.family)
        && standardized == that.standardized
        && Arrays.equals(lengthScales, that.lengthScales);
  }

  @Override
  public int hashCode() {
    return Objects.hash(family, standardized, Arrays.hashCode(lengthScales));
  }

  /** Describes the kernel for people to read. */
  @Override
  public String toString() {
    if (family instanceof Polynomial polynomial) {
      return "polynomial spectrum " + polynomial.text();
    }
    String suffix = standardized ? ", standardized" : "";
    if (isLinear()) {
      return (hasIntercept() ? "linear with intercept" : "linear") + suffix;
    }
    double nu = nu();
    String name = nu == 0.5 ? "laplace" : Double.isInfinite(nu) ? "gaussian" : "matern " + nu;
    String scales =
        switch (lengthScales.length) {
          case 0 -> "median length scale";
          case 1 -> "length scale " + lengthScales[0];
          default -> "length scales " + Arrays.toString(lengthScales);
        };
    return name + ", " + scales + suffix;
  }
}
