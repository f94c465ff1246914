package dev.leverage.internal.task;

import dev.leverage.internal.spectral.SpectralModel;
import org.jspecify.annotations.Nullable;

/** The shape of a kernel, apart from its length scales. */
public sealed interface KernelFamily {
  /** Of order nu, which is infinite for the Gaussian kernel. */
  record MaternFamily(double nu) implements KernelFamily {
    public MaternFamily {
      if (!(nu >= 0.05 && nu <= 200) && nu != Double.POSITIVE_INFINITY) {
        throw new IllegalArgumentException(
            "nu must be from 0.05 to 200, not "
                + nu
                + ". The Gaussian kernel is the limit of large nu");
      }
    }
  }

  record LinearFamily(boolean intercept) implements KernelFamily {}

  /** The points are the rows of the kernel matrix. */
  record PrecomputedFamily() implements KernelFamily {}

  /** Equal by its text, whatever the spectrum's identity. */
  record PolynomialFamily(String r, String q, double gamma, SpectralModel spectrum)
      implements KernelFamily {
    public PolynomialFamily(String r, String q, double gamma) {
      this(r, q, gamma, SpectralModel.polynomial(r, q, gamma, 0));
    }

    public PolynomialFamily {
      requireLine(spectrum.dimension());
    }

    String text() {
      return "R = " + r + ", Q = " + q + ", gamma = " + gamma;
    }

    static void requireLine(int dimension) {
      if (dimension != 1) {
        throw new IllegalArgumentException(
            "a polynomial spectrum is a kernel in one dimension only, not in "
                + dimension
                + ". In more, it gives the spectral quantities");
      }
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof PolynomialFamily that && text().equals(that.text());
    }

    @Override
    public int hashCode() {
      return text().hashCode();
    }
  }
}
