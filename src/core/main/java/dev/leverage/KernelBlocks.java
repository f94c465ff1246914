package dev.leverage;

/** A kernel matrix that is computed a block at a time, for {@link Points#ofKernel}. */
@FunctionalInterface
public interface KernelBlocks {
  /**
   * Fills one block. Calls come one at a time, though not always on the same thread, and they may
   * not use an engine. An entry is asked for more than once, and must be the same each time.
   *
   * @param rows the indices of the block's rows, from 0
   * @param columns the indices of its columns
   * @param block takes the kernel value of points {@code rows[i]} and {@code columns[j]} in {@code
   *     block[i][j]}
   */
  void fill(int[] rows, int[] columns, double[][] block);
}
