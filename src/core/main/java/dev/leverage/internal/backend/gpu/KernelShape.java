package dev.leverage.internal.backend.gpu;

/**
 * The sizes with which the kernels are compiled.
 *
 * @param block the threads in a block, for every kernel but gemm
 * @param leaf the largest order in triangular.cu
 */
public record KernelShape(int block, int leaf, GemmShape gemm) {
  /** The sizes that gemm.cu describes. */
  public record GemmShape(int tile, int depth, int width, int packs, int cols) {
    public int threads() {
      return tile / (packs * width) * (tile / cols);
    }

    /** The shared memory, in float64. */
    public long localBytes() {
      return 4L * depth * (tile + width) * Double.BYTES;
    }
  }

  /** The threads in a block of this kernel. */
  public int threads(String kernel) {
    return kernel.startsWith("gemm") ? gemm.threads() : block;
  }
}
