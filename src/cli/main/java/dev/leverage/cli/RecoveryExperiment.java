package dev.leverage.cli;

import dev.leverage.Densities;
import dev.leverage.Engine;
import dev.leverage.Fit;
import dev.leverage.Kernel;
import dev.leverage.Points;
import dev.leverage.Provenance;
import dev.leverage.cli.io.Column;
import dev.leverage.cli.plot.Panel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A density on a line beside the one recovered from the leverage of a weighted grid. */
final class RecoveryExperiment {
  private static final double LENGTH_SCALE = 0.25;
  private static final double LAMBDA = 1e-3;
  private static final int CELLS = 1600;
  private static final int QUERIES = 481;

  private final double[] at = new double[QUERIES];
  private final double[] truth = new double[QUERIES];
  private final Map<Double, Densities> recovered = new LinkedHashMap<>();

  RecoveryExperiment(Engine engine, List<Double> orders) {
    Arrays.setAll(at, i -> (i - QUERIES / 2) / 200.0);
    Arrays.setAll(truth, i -> density(at[i]));
    double[] x = IntStream.range(0, CELLS).mapToDouble(i -> (2.0 * i + 1) / CELLS - 1).toArray();
    Points grid =
        Points.onLine(x).withWeights(Arrays.stream(x).map(v -> density(v) * 2 / CELLS).toArray());
    for (double nu : orders) {
      try (Fit fit = engine.fit(grid, Kernel.matern(nu, LENGTH_SCALE), LAMBDA)) {
        recovered.put(nu, fit.density(Points.onLine(at)));
      }
    }
  }

  /** A smooth hump, a gap and a plateau with sharp edges. */
  private static double density(double x) {
    if (x > -1 && x < 0.2) {
      return Math.pow(Math.sin(Math.PI * (x + 1) / 1.2), 2);
    }
    return x > 0.4 && x < 1 ? 2.0 / 3 : 0;
  }

  List<Column> table() {
    List<Column> columns =
        new ArrayList<>(List.of(Column.of("x", at), Column.of("density", truth)));
    recovered.forEach(
        (nu, densities) -> columns.add(Column.of("matern_" + nu, densities.values())));
    return columns;
  }

  List<Panel> panels() {
    String title =
        "Density from the leverage of "
            + CELLS
            + " weighted points (l = "
            + LENGTH_SCALE
            + ", λ = "
            + LAMBDA
            + ")";
    Panel panel = new Panel(900, 460, title, "x", "density").across(-1.25, 1.25);
    panel.area("true density", at, truth, Panel.PALE);
    var colours = Panel.COLOURS.iterator();
    recovered.forEach(
        (nu, densities) -> panel.line("Matérn ν = " + nu, at, densities.values(), colours.next()));
    return List.of(panel);
  }

  Stream<Provenance> provenances() {
    return recovered.values().stream().map(Densities::provenance);
  }
}
