package dev.leverage.internal.task.distributed;

import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.solver.approximate.ProbeRows;
import dev.leverage.internal.task.Placement;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The second pass. It gathers the rows on which the error of a plan is measured. */
final class ProbePass implements SplitTable.Pass<RowBlock> {
  private static final long serialVersionUID = 1;

  private record Filter(Placement placement, ProbeRows rows) {}

  private final ModelBytes probes;
  private final long seed;
  private transient @Nullable Filter filter;

  /** {@code probes} holds stored {@link ProbeRows}. */
  ProbePass(ModelBytes probes, long seed) {
    this.probes = probes;
    this.seed = seed;
  }

  @Override
  public RowBlock summarize(Dispatcher dispatcher, RowBlock block) {
    return near(block);
  }

  @Override
  public RowBlock merge(RowBlock first, RowBlock second) {
    return near(first.followedBy(second));
  }

  int[] bits(RowBlock block) {
    int[] bits = new int[block.size()];
    Arrays.setAll(bits, i -> (int) block.draw(i, seed));
    return bits;
  }

  private RowBlock near(RowBlock block) {
    Filter known = filter();
    RowBlock.requireDimension(block.points().dimension(), known.placement().dimension());
    return block.select(known.rows().keep(known.placement().place(block.points()), bits(block)));
  }

  private synchronized Filter filter() {
    if (filter == null) {
      filter =
          probes.read(
              (header, archive) ->
                  new Filter(
                      header.placement(), ProbeRows.read(archive, header.placement().dimension())));
    }
    return filter;
  }
}
