package dev.leverage.internal.solver.exact;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.backend.Part;
import dev.leverage.internal.kernel.GivenMatrix;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;

/** Writes blocks of a problem's kernel matrix, between any points and the problem's own tiles. */
interface Assembler {
  /** Some points, as many as {@code out} has rows, against one tile. */
  interface Rows {
    void against(int tile, double floor, Part part, Matrix out);
  }

  /** The points of one of the problem's own tiles. */
  Rows tile(int index);

  /** A run of other points, as long as {@code room}, which it may fill. */
  Rows others(PointSet points, int first, Matrix room);

  static Assembler of(Arena arena, Problem problem, Tiling tiling) {
    return problem.entries() instanceof GivenMatrix given
        ? new FromHost(arena.backend(), given, problem.points(), tiling)
        : new OnDevice(arena, problem, tiling);
  }

  /** Evaluates the kernel function where the matrix is factored. */
  final class OnDevice implements Assembler {
    private final Backend backend;
    private final LoadedKernel kernel;
    private final Matrix[] tiles;

    OnDevice(Arena arena, Problem problem, Tiling tiling) {
      backend = arena.backend();
      kernel = LoadedKernel.load(arena, problem.kernel());
      tiles = new Matrix[tiling.count()];
      Arrays.setAll(tiles, i -> arena.upload(problem.points(), tiling.start(i), tiling.size(i)));
    }

    @Override
    public Rows tile(int index) {
      return rows(tiles[index]);
    }

    @Override
    public Rows others(PointSet points, int first, Matrix room) {
      backend.upload(points.pack(first, room.rows()), 0, room);
      return rows(room);
    }

    private Rows rows(Matrix x) {
      return (tile, floor, part, out) -> backend.assemble(kernel, x, tiles[tile], floor, part, out);
    }
  }

  /** Uploads the entries of a given matrix, a few columns at a time. */
  record FromHost(Backend backend, GivenMatrix matrix, PointSet own, Tiling tiling)
      implements Assembler {
    private static final int COLUMNS = 256;

    @Override
    public Rows tile(int index) {
      return rows(own, tiling.start(index));
    }

    @Override
    public Rows others(PointSet points, int first, Matrix room) {
      return rows(points, first);
    }

    private Rows rows(PointSet points, int first) {
      return (tile, floor, part, out) -> {
        for (int j = 0; j < out.cols(); j += COLUMNS) {
          int top = part == Part.ALL ? 0 : j;
          Matrix to = out.block(top, j, out.rows() - top, Math.min(COLUMNS, out.cols() - j));
          backend.upload(
              matrix.pack(
                  points, first + top, to.rows(), own, tiling.start(tile) + j, to.cols(), floor),
              0,
              to);
        }
      };
    }
  }
}
