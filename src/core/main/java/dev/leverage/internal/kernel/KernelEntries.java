package dev.leverage.internal.kernel;

/** Where the entries of a kernel matrix come from: a function of points, or a given matrix. */
public sealed interface KernelEntries permits KernelFunction, GivenMatrix {
  /** k(x, x) at point i, which is at most 1. */
  double diagonal(PointSet points, int i);
}
