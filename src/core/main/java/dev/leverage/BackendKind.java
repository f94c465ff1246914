package dev.leverage;

import java.util.Locale;

/** Where an {@link Engine} computes. A named back end never falls back to another. */
public enum BackendKind {
  /**
   * For each job, the first that is usable and has room of CUDA, an OpenCL GPU with float64 and the
   * CPU. A job too small to gain from a GPU goes to the CPU. {@link Provenance#notes} says why.
   */
  AUTO,
  /** An NVIDIA GPU, with the libraries of CUDA 12 or 13. */
  CUDA,
  /** Any OpenCL device with float64. */
  OPENCL,
  /** The host's cores, with the bundled OpenBLAS. */
  CPU;

  /** Returns the name in lower case, as the command line spells it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
