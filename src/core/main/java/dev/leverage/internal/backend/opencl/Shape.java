package dev.leverage.internal.backend.opencl;

import dev.leverage.BackendException;
import dev.leverage.internal.backend.gpu.KernelSource;

/**
 * The sizes with which the kernels are compiled.
 *
 * @param block the work-items in a group, for every kernel but gemm
 * @param leaf the largest order in triangular.cu
 */
record Shape(int block, int leaf, Gemm gemm) {
  /** The sizes that gemm.cu describes. */
  record Gemm(int tile, int depth, int width, int packs, int cols) {
    int threads() {
      return tile / (packs * width) * (tile / cols);
    }

    long localBytes() {
      return 4L * depth * (tile + width) * Double.BYTES;
    }

    private boolean fits(int groupSize, long localBytes) {
      return threads() <= groupSize && localBytes() <= localBytes;
    }

    /**
     * On a GPU, 16 x 16 work-items with 4 x 4 sums each. That takes 16 KiB of local memory and few
     * enough registers for several groups to share a compute unit and hide each other's loads.
     */
    private static Gemm within(boolean cpu, int groupSize, long localBytes) {
      for (int depth = 32; cpu && depth >= 8; depth /= 2) {
        // Twelve vectors of sums leave four of AVX2's sixteen registers to the operands.
        Gemm gemm = new Gemm(96, depth, 8, 1, 6);
        if (gemm.fits(groupSize, localBytes)) {
          return gemm;
        }
      }
      for (int tile = 64; tile >= 4; tile /= 2) {
        for (int depth = 8; depth >= 4; depth /= 2) {
          Gemm gemm = new Gemm(tile, depth, 1, 4, 4);
          if (gemm.fits(groupSize, localBytes)) {
            return gemm;
          }
        }
      }
      throw new IllegalStateException("the smallest tile fits in the least local memory");
    }
  }

  /** What OpenCL's embedded profile promises. */
  private static final int LEAST_LOCAL_BYTES = 1024;

  /** The largest shape that fits the device, in groups of at most {@code groupSize}. */
  static Shape within(Capacity capacity, int groupSize) {
    long local = capacity.localBytes();
    if (local < LEAST_LOCAL_BYTES) {
      throw new BackendException(
          "the OpenCL device has "
              + local
              + " bytes of local memory, and the kernels need "
              + LEAST_LOCAL_BYTES);
    }
    int block = Integer.highestOneBit(Math.min(groupSize, capacity.cpu() ? 64 : 256));
    while (commonLocalBytes(block) > local) {
      block /= 2;
    }
    int leaf = 32;
    while (leaf * (leaf + 1L) * Double.BYTES > local) {
      leaf /= 2;
    }
    return new Shape(block, leaf, Gemm.within(capacity.cpu(), groupSize, local));
  }

  /** The local memory of assemble.cu, which no other common kernel exceeds. */
  private static long commonLocalBytes(int block) {
    int lanes = Math.min(block, 32);
    return 8L * (2 * lanes + 4 * block / lanes) * Double.BYTES;
  }

  /** The work-items in a group of this kernel. */
  int threads(String kernel) {
    return kernel.equals("gemm") ? gemm.threads() : block;
  }

  /** All the device code, in this shape. */
  String source() {
    return define("LEAF", leaf)
        + define("GEMM_TILE", gemm.tile)
        + define("GEMM_DEPTH", gemm.depth)
        + define("GEMM_WIDTH", gemm.width)
        + define("GEMM_PACKS", gemm.packs)
        + define("GEMM_COLS", gemm.cols)
        + KernelSource.text(block, "gemm.cu", "triangular.cu");
  }

  private static String define(String name, int value) {
    return "#define " + name + " " + value + "\n";
  }
}
