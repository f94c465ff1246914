package dev.leverage.internal.backend.gpu;

import static dev.leverage.internal.backend.Limits.ceilDiv;

import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Part;

/** The operations that are kernels of ours on every GPU. The shapes mirror those in the source. */
public abstract class GpuBackend implements Backend {
  /** BLOCK, as the source was compiled. */
  protected abstract int block();

  /**
   * Starts a kernel on a one-dimensional grid. An argument is an Integer, a Double, or a Matrix,
   * which stands for three: its buffer, its 64-bit offset and its int leading dimension.
   */
  protected abstract void launch(String kernel, long blocks, Object... arguments);

  @Override
  public final void fill(Matrix a, double value) {
    launch("fill", blocksFor(a.size()), a.rows(), a.cols(), value, a);
  }

  @Override
  public final void add(Matrix a, double value) {
    launch("add", blocksFor(a.size()), a.rows(), a.cols(), value, a);
  }

  @Override
  public final void copy(Part part, Matrix from, Matrix to) {
    launch("copy", blocksFor(to.size()), to.rows(), to.cols(), gap(part), from, to);
  }

  @Override
  public final void assemble(
      LoadedKernel kernel, Matrix x, Matrix y, double floor, Part part, Matrix out) {
    long tiles = (long) ceilDiv(out.rows(), 2 * warp()) * ceilDiv(out.cols(), 4 * block() / warp());
    int d = kernel.function().dimension();
    int form = kernel.function().profile().form().code;
    launch(
        "assemble",
        tiles,
        out.rows(),
        out.cols(),
        d,
        gap(part),
        form,
        floor,
        kernel.parameters(),
        x,
        y,
        out);
  }

  @Override
  public final void addRowSquares(Part part, Matrix a, Matrix sums) {
    launch("add_row_squares", ceilDiv(a.rows(), warp()), a.rows(), a.cols(), gap(part), a, sums);
  }

  @Override
  public final void addColumnSquares(Part part, Matrix a, Matrix sums) {
    launch("add_column_squares", a.cols(), a.rows(), gap(part), a, sums);
  }

  @Override
  public final void spectralSums(Matrix nodes, Matrix x, Matrix out) {
    launch("spectral_sums", blocksFor(x.rows()), x.rows(), nodes.rows(), nodes, x, out);
  }

  /** The blocks that give each of {@code items} a thread. */
  protected final long blocksFor(long items) {
    return (items + block() - 1) / block();
  }

  /** The least i - j of the part's entries. */
  protected static int gap(Part part) {
    return part == Part.ALL ? Integer.MIN_VALUE : part.firstRow(0);
  }

  private int warp() {
    return Math.min(block(), 32);
  }
}
