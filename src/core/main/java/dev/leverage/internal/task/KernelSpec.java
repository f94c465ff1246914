package dev.leverage.internal.task;

import dev.leverage.internal.kernel.KernelFunction;
import dev.leverage.internal.kernel.Profile;
import dev.leverage.internal.spectral.SpectralModel;
import dev.leverage.internal.task.KernelFamily.LinearFamily;
import dev.leverage.internal.task.KernelFamily.MaternFamily;
import dev.leverage.internal.task.KernelFamily.PolynomialFamily;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A kernel as the user describes it.
 *
 * @param lengthScales one, one for each coordinate, or none where the points decide
 * @param units what the length scales count
 * @param logDeterminant that of the whitening of the points that were fitted, and otherwise NaN
 */
@SuppressWarnings("ArrayRecordComponent") // compared by content below
public record KernelSpec(
    KernelFamily family, double[] lengthScales, Units units, double logDeterminant) {
  /** Longer lists of length scales are not spelt out. */
  private static final int MOST_LISTED = 40;

  /** The units of distance. */
  public enum Units {
    OWN(""),
    STANDARD(", standardized"),
    ROBUST(", robustly standardized"),
    WHITE(", whitened");

    private final String suffix;

    Units(String suffix) {
      this.suffix = suffix;
    }
  }

  public KernelSpec {
    for (double scale : lengthScales) {
      if (!(scale >= 1e-300 && scale <= 1e300)) {
        throw new IllegalArgumentException(
            "a length scale must be positive, from 1e-300 to 1e300, not " + scale);
      }
    }
  }

  public KernelSpec(KernelFamily family, double[] lengthScales, Units units) {
    this(family, lengthScales, units, Double.NaN);
  }

  /** The same kernel after a whitening that is known, which is enough for its spectrum. */
  KernelSpec whitenedBy(double known) {
    return new KernelSpec(family, lengthScales, Units.WHITE, known);
  }

  /** The same family with length scales in the points' own units. */
  public KernelSpec withLengthScales(double... others) {
    return new KernelSpec(family, others, Units.OWN);
  }

  /** The same kernel, with its length scales counted in other units. */
  public KernelSpec in(Units others) {
    if (family instanceof PolynomialFamily) {
      throw new IllegalArgumentException(
          "a polynomial spectrum is in the units of the points, and cannot be standardized or whitened");
    }
    if (others != Units.STANDARD) {
      requireStationary(others == Units.WHITE ? "whitening" : "robust standardizing");
    }
    return new KernelSpec(family, lengthScales, others);
  }

  /** A linear kernel gains its column of ones. Any other stays as it is. */
  KernelSpec withIntercept() {
    return isLinear() ? new KernelSpec(new LinearFamily(true), lengthScales, units) : this;
  }

  /** What back ends evaluate. The length scales are fixed. */
  public KernelFunction function(int dimension) {
    Profile profile =
        family instanceof MaternFamily matern
            ? Profile.matern(matern.nu())
            : spectrum(dimension).profile();
    return new KernelFunction(profile, scalesFor(dimension));
  }

  /** The Fourier transform. */
  public SpectralModel spectrum(int dimension) {
    requireStationary("a spectrum");
    if (family instanceof PolynomialFamily polynomial) {
      PolynomialFamily.requireLine(dimension);
      return polynomial.spectrum();
    }
    if (!Double.isNaN(logDeterminant)) {
      // A spectrum depends on its length scales through their product alone.
      double unit = Math.exp(-logDeterminant / dimension);
      return SpectralModel.matern(
          nu(), Arrays.stream(scalesFor(dimension)).map(l -> l * unit).toArray());
    }
    if (units != Units.OWN || lengthScales.length == 0) {
      throw new IllegalArgumentException(
          "a spectrum needs fixed length scales: there are no points to take a median or deviations from");
    }
    return SpectralModel.matern(nu(), scalesFor(dimension));
  }

  /** k(0), by which {@link #function} is divided. */
  public double variance() {
    return family instanceof PolynomialFamily polynomial ? polynomial.spectrum().variance() : 1;
  }

  public double nu() {
    if (family instanceof MaternFamily matern) {
      return matern.nu();
    }
    throw new IllegalStateException("the kernel has no order: " + this);
  }

  public boolean isLinear() {
    return family instanceof LinearFamily;
  }

  boolean hasIntercept() {
    return family instanceof LinearFamily linear && linear.intercept();
  }

  public void requireStationary(String what) {
    if (isLinear()) {
      throw new IllegalArgumentException(
          what + " needs a translation-invariant kernel, which the linear kernel is not");
    }
  }

  /** One length scale for each coordinate, as a new array. */
  double[] scalesFor(int dimension) {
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
    return other instanceof KernelSpec that
        && family.equals(that.family)
        && units == that.units
        && Arrays.equals(lengthScales, that.lengthScales);
  }

  @Override
  public int hashCode() {
    return Objects.hash(family, units, Arrays.hashCode(lengthScales));
  }

  @Override
  public String toString() {
    if (family instanceof PolynomialFamily polynomial) {
      return "polynomial spectrum " + polynomial.text();
    }

    if (isLinear()) {
      return (hasIntercept() ? "linear with intercept" : "linear") + units.suffix;
    }
    double nu = nu();
    String name = nu == 0.5 ? "laplace" : Double.isInfinite(nu) ? "gaussian" : "matern " + nu;
    return name + (lengthScales.length == 0 ? "" : ", " + describe(lengthScales)) + units.suffix;
  }

  /** Length scales as a user would give them, unless they are very many. */
  static String describe(double... scales) {
    if (scales.length > MOST_LISTED) {
      DoubleSummaryStatistics all = Arrays.stream(scales).summaryStatistics();
      return scales.length + " length scales from " + all.getMin() + " to " + all.getMax();
    }
    return (scales.length == 1 ? "length scale " : "length scales ")
        + Arrays.stream(scales).mapToObj(Double::toString).collect(Collectors.joining(","));
  }
}
