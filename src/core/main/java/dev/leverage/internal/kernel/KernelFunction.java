package dev.leverage.internal.kernel;

/** k(x, y) = profile(s), where s is the sum over c of ((x_c - y_c) * inverseScales[c])^2. */
public final class KernelFunction implements KernelEntries {
  private final Profile profile;
  private final double[] inverseScales;

  /** Takes one length scale for each coordinate. */
  public KernelFunction(Profile profile, double[] lengthScales) {
    this.profile = profile;
    inverseScales = new double[lengthScales.length];
    for (int c = 0; c < lengthScales.length; c++) {
      inverseScales[c] = 1 / lengthScales[c];
    }
  }

  @Override
  public double diagonal(PointSet points, int i) {
    return 1;
  }

  public Profile profile() {
    return profile;
  }

  /** Not a copy. */
  public double[] inverseScales() {
    return inverseScales;
  }

  public int dimension() {
    return inverseScales.length;
  }
}
