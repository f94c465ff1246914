package dev.leverage.internal.task.outliers;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.task.Placement;
import java.util.stream.IntStream;

/**
 * Queries, made ready for p-values. A p-value needs the query to be treated as the clean rows are.
 * They helped to set the scaling, so the query is also scored as if it had, and the larger of its
 * two p-values counts.
 */
final class QueryProbe {
  /** A query that would move by fewer standard deviations than this is not scored again. */
  private static final double SMALLEST_MOVE = 0.02;

  private final Placement placement;
  private final PointSet points;
  private final int[] movers;
  private final PointSet moved;

  QueryProbe(Placement placement, PointSet queries) {
    this.placement = placement;
    points = placement.place(queries);
    double[] units = placement.scaling().units();
    double[][] columns = new double[units.length][points.size()];
    movers = IntStream.range(0, points.size()).filter(i -> move(i, units, columns)).toArray();
    moved = new PointSet(columns, null).select(movers);
  }

  PointSet points() {
    return points;
  }

  /** Those that are scored again, where they would lie. */
  PointSet moved() {
    return moved;
  }

  /**
   * From the outlyingness of the clean rows in rising order, of the queries, and of the moved ones.
   */
  Ranking rank(
      double[] clean, double[] ofPoints, double[] ofMoved, double lambda, JobReport report) {
    double[] least = ofPoints.clone();
    for (int k = 0; k < movers.length; k++) {
      least[movers[k]] = Math.min(least[movers[k]], ofMoved[k]);
    }
    return Ranking.ofQueries(
        ofPoints,
        Outlyingness.pValues(clean, least),
        clean.length,
        placement.usedKernel(),
        lambda,
        report);
  }

  /**
   * Stores query i as if the scaling had been learnt from it too, and tells whether that matters.
   */
  private boolean move(int i, double[] units, double[][] into) {
    double[] query = points.point(i);
    double[] included = placement.scaling().asIfIncluded(query);
    double squares = 0;
    for (int c = 0; c < query.length; c++) {
      into[c][i] = included[c];
      squares += Math.pow((included[c] - query[c]) / units[c], 2);
    }
    return Math.sqrt(squares) > SMALLEST_MOVE;
  }
}
