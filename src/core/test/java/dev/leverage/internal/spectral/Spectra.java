package dev.leverage.internal.spectral;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import org.junit.jupiter.api.function.Executable;

/** What the tests of this package share. */
final class Spectra {
  static final double GAUSSIAN = Double.POSITIVE_INFINITY;

  private Spectra() {}

  static SpectralModel matern(double nu, double scale, double dimension) {
    double[] scales = new double[(int) dimension];
    Arrays.fill(scales, scale);
    return SpectralModel.matern(nu, scales);
  }

  static void refuses(String words, Executable call) {
    String message = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(message.contains(words), message);
  }
}
