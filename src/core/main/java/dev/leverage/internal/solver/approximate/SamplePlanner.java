package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.Objects;

/**
 * Plans for a table that is not at hand. A uniform sample places the landmarks and the probes. The
 * error is then measured on the {@link ProbeRows} of the whole table, so it is that of all its
 * rows.
 */
public final class SamplePlanner {
  private final Problem sample;
  private final long rows;
  private final Geometry geometry;

  /** The sample has the ridge and the unit of weight of the whole table. */
  public SamplePlanner(Problem sample, long rows, long seed) {
    this.sample = sample;
    this.rows = rows;
    geometry = new Geometry(sample.points(), sample.kernel(), seed);
  }

  /** The work of {@link #plan}, or of {@link SumPlan#solve}. */
  public Cost cost() {
    return ApproximateSolver.typicalCost(sample);
  }

  public ProbeRows probeRows() {
    int[] places = ErrorCheck.places(geometry).stream().mapToInt(ErrorCheck.Place::row).toArray();
    return new ProbeRows(geometry.sketch(), geometry.treeRows().select(places), rows);
  }

  /**
   * Finds the cheapest plan that meets the accuracy, or else the best one.
   *
   * @param near the rows of the table that {@link ProbeRows#keep} has kept, given these {@code
   *     bits}
   * @param rank how many landmarks there are, or 0 for as many as it takes
   */
  public SumPlan plan(Job job, PointSet near, int[] bits, int rank, double accuracy) {
    Geometry table = geometry.ofTable(near, ProbeRows.levels(bits), rows);
    ErrorCheck check = new ErrorCheck(sample.withPoints(near), table, true);
    Planner planner =
        new Planner(job, sample, new LandmarkChoice(rank, null, accuracy), table, check);
    Planner.Choice choice = Objects.requireNonNull(planner.choose(Double.POSITIVE_INFINITY));
    Problem bare = sample.withPoints(sample.points().select(new int[0]));
    return new SumPlan(bare, geometry, choice.landmarks(), choice.error(), accuracy, rows);
  }
}
