package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Matrix;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that a pass learns of the points: for each group of landmarks, the sum of Z' Z over its
 * {@link Patches}, as the lower triangle of a packed square. The sums of disjoint parts of the
 * data, with the same landmarks, mu and unit of weight, merge by addition.
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
record LandmarkSums(double[][] groups) {
  /** Sums over the cells, or without them over single rows. */
  static LandmarkSums of(
      Job job,
      Problem problem,
      List<double[]> targets,
      NearLandmarks landmarks,
      int[] groups,
      @Nullable Cells cells) {
    int order = landmarks.neighbours() + targets.size();
    int size = cells == null ? 1 : cells.size();
    Sweep sweep = new Sweep(job, problem.kernel(), landmarks, groups, size, Math.max(size, order));
    double[][][] lanes = new double[sweep.lanes()][landmarks.groups()][0];
    long each = (long) order * order;
    sweep.run(
        "summarising with " + landmarks.rank() + " landmarks",
        each,
        each * landmarks.groups(),
        lane -> {
          Patches patches =
              new Patches(lane.arena(), problem, targets, lane.landmarks(), sweep.chunk(), size);
          return new Sweep.Worker() {
            private @Nullable Matrix sum;

            @Override
            public void enter(int group) {
              sum =
                  lane.outbox()
                      .reserve(order, order, values -> lanes[lane.index()][group] = values);
            }

            @Override
            public void visit(int[] items) {
              int[] rows = cells == null ? items : Cells.joined(items, cells::members);
              patches.load(rows).addTo(Objects.requireNonNull(sum));
            }
          };
        });
    return Arrays.stream(lanes).map(LandmarkSums::new).reduce(LandmarkSums::plus).orElseThrow();
  }

  /** The sums of both parts. A group that no point fell in is empty. */
  LandmarkSums plus(LandmarkSums other) {
    double[][] both = new double[groups.length][];
    for (int g = 0; g < both.length; g++) {
      double[] a = groups[g];
      double[] b = other.groups[g];
      both[g] =
          a.length == 0
              ? b
              : b.length == 0
                  ? a
                  : IntStream.range(0, a.length).mapToDouble(i -> a[i] + b[i]).toArray();
    }
    return new LandmarkSums(both);
  }
}
