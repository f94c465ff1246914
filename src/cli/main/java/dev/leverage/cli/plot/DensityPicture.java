package dev.leverage.cli.plot;

import static dev.leverage.cli.plot.Scatter.gather;

import java.awt.Color;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A density on a line as a curve, or in a plane as bands of colour, with its support and the data.
 */
public final class DensityPicture {
  private static final String TITLE = "Density from leverage";
  private static final int WIDTH = 900;
  private static final int LINE_POINTS = 800;
  private static final int COLUMNS = 112;
  private static final int ROWS = 84;

  /** Covers the gaps between the cells of a plane. */
  private static final double CELL = 7.2;

  private static final int MOST_MARKS = 1500;
  private static final int BANDS = 8;
  private static final Color LOW = new Color(0xC6DBEF);
  private static final Color HIGH = new Color(0x08306B);

  private final List<String> names;
  private final double[][] marks;
  private final double[][] grid;

  /**
   * Lays out the picture.
   *
   * @param data the fitted points, by column
   * @param queries points whose range the picture covers, unless it is flat: then it covers the
   *     data
   */
  public DensityPicture(List<String> names, double[][] data, double[][] queries) {
    int d = names.size();
    if (d > 2) {
      throw new IllegalArgumentException(
          "--plot draws one or two features, not " + d + ". Choose them with --columns");
    }
    this.names = names;
    double[][] axes = new double[d][];
    int[] counts = d == 1 ? new int[] {LINE_POINTS} : new int[] {COLUMNS, ROWS};
    Arrays.setAll(axes, c -> axis(names.get(c), data[c], queries[c], counts[c]));
    int[] inside =
        IntStream.range(0, data[0].length)
            .filter(
                i ->
                    IntStream.range(0, d)
                        .allMatch(
                            c -> data[c][i] >= axes[c][0] && data[c][i] <= axes[c][counts[c] - 1]))
            .toArray();
    int[] shown =
        new SplittableRandom(0)
            .ints(0, Math.max(1, inside.length))
            .distinct()
            .limit(Math.min(MOST_MARKS, inside.length))
            .map(k -> inside[k])
            .toArray();
    marks = Stream.of(data).map(column -> gather(column, shown)).toArray(double[][]::new);
    if (d == 1) {
      // Long tails leave few of the even points under the peak, where the data has many.
      grid =
          new double[][] {
            DoubleStream.concat(Arrays.stream(axes[0]), Arrays.stream(marks[0])).sorted().toArray()
          };
    } else {
      grid = new double[2][COLUMNS * ROWS];
      Arrays.setAll(grid[0], i -> axes[0][i % COLUMNS]);
      Arrays.setAll(grid[1], i -> axes[1][i / COLUMNS]);
    }
  }

  private static double[] axis(String name, double[] data, double[] queries, int count) {
    DoubleSummaryStatistics range = Arrays.stream(queries).summaryStatistics();
    if (!(range.getMax() > range.getMin())) {
      range = Arrays.stream(data).summaryStatistics();
    }
    double span = range.getMax() - range.getMin();
    double size = Math.max(Math.abs(range.getMin()), Math.abs(range.getMax()));
    if (!(span > 1e-10 * size && span > 1e-100 && span < 1e100)) {
      throw new IllegalArgumentException(
          "--plot cannot draw "
              + name
              + ", which runs from "
              + range.getMin()
              + " to "
              + range.getMax()
              + ". Centre and scale it, or leave it out if it is constant");
    }
    double from = range.getMin() - 0.08 * span;
    return IntStream.range(0, count)
        .mapToDouble(i -> from + 1.16 * span * i / (count - 1))
        .toArray();
  }

  /** Where {@link #draw} needs the density, by column. */
  public double[][] grid() {
    return grid;
  }

  public Panel draw(double[] density, boolean[] inSupport) {
    return grid.length == 1 ? curve(density, inSupport) : bands(density, inSupport);
  }

  private Panel curve(double[] values, boolean[] inSupport) {
    Scale up = new Scale(DoubleStream.concat(DoubleStream.of(0), Arrays.stream(values)).toArray());
    double[] density = up.of(values);
    Panel panel = new Panel(WIDTH, 500, TITLE, title(0), up.title("density"));
    double[] supported = new double[density.length];
    Arrays.setAll(supported, i -> inSupport[i] ? density[i] : 0);
    panel.area("in the support", shown(0, grid), supported, LOW);
    panel.line("density", shown(0, grid), density, HIGH);
    panel.boxes(
        "data", shown(0, marks), new double[marks[0].length], new Color(0x60000000, true), 0.8, 10);
    return panel;
  }

  private Panel bands(double[] density, boolean[] inSupport) {
    Panel panel = new Panel(WIDTH, 640, TITLE, title(0), title(1));
    panel.chart().getStyler().setPlotContentSize(0.995);
    double step = Arrays.stream(density).max().orElseThrow() / BANDS;
    cells(panel, "outside the support", Color.WHITE, i -> !inSupport[i]);
    for (int k = 0; k < BANDS; k++) {
      int band = k;
      cells(
          panel,
          String.format(Locale.ROOT, k == 0 ? "below %.2g" : "from %.2g", Math.max(k, 1) * step),
          shade(k / (BANDS - 1f)),
          i -> inSupport[i] && Math.min(BANDS - 1, (int) (density[i] / step)) == band);
    }
    panel.dots("data", shown(0, marks), shown(1, marks), Panel.COLOURS.get(1), 2.5);
    return panel;
  }

  private void cells(Panel panel, String name, Color colour, IntPredicate chosen) {
    int[] cells = IntStream.range(0, grid[0].length).filter(chosen).toArray();
    panel.boxes(
        name, gather(shown(0, grid), cells), gather(shown(1, grid), cells), colour, CELL, CELL);
  }

  private double[] shown(int c, double[][] points) {
    return new Scale(grid[c]).of(points[c]);
  }

  private String title(int c) {
    return new Scale(grid[c]).title(names.get(c));
  }

  private static Color shade(float depth) {
    float[] low = LOW.getRGBColorComponents(null);
    float[] high = HIGH.getRGBColorComponents(null);
    for (int c = 0; c < low.length; c++) {
      low[c] += depth * (high[c] - low[c]);
    }
    return new Color(low[0], low[1], low[2]);
  }
}
