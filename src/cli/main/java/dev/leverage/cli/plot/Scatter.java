package dev.leverage.cli.plot;

import java.awt.Color;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * One value against another for each row, in a panel whose axes suit them. NaN leaves a row out.
 */
final class Scatter {
  static final int WIDTH = 560;
  static final int HEIGHT = 480;

  /** Of the rows in one cell of a grid with this many a side, one is drawn. */
  private static final int GRID = 250;

  private static final int LABELS = 3;

  private final double[] x;
  private final double[] y;
  private final int[] rows;
  private final Scale across;
  private final Scale up;
  private final DoubleSummaryStatistics xs;
  private final DoubleSummaryStatistics ys;
  private final Panel panel;

  Scatter(String title, String xName, double[] x, String yName, double[] y) {
    this.x = x;
    this.y = y;
    rows =
        IntStream.range(0, x.length)
            .filter(i -> Double.isFinite(x[i]) && Double.isFinite(y[i]))
            .toArray();
    xs = range(x);
    ys = range(y);
    across = new Scale(new double[] {xs.getMin(), xs.getMax()});
    up = new Scale(new double[] {ys.getMin(), ys.getMax()});
    panel = new Panel(WIDTH, HEIGHT, title, across.title(xName), up.title(yName)).legendBelow();
    double[] ends = across.of(new double[] {xs.getMin(), xs.getMax()});
    panel.across(ends[0], ends[1]);
    if (rows.length == 0) {
      panel.label("no row has these values", 0, 0);
    }
  }

  /** The range of the rows that are shown, which is never empty or a single value. */
  private DoubleSummaryStatistics range(double[] values) {
    DoubleSummaryStatistics range =
        Arrays.stream(rows).mapToDouble(i -> values[i]).summaryStatistics();
    if (rows.length == 0) {
      range.accept(0);
    }
    double size = Math.max(Math.abs(range.getMin()), Math.abs(range.getMax()));
    if (range.getMax() - range.getMin() <= 1e-12 * size) {
      double room = size == 0 ? 1 : size / 10;
      range.accept(range.getMin() - room);
      range.accept(range.getMax() + room);
    }
    return range;
  }

  DoubleSummaryStatistics xs() {
    return xs;
  }

  DoubleSummaryStatistics ys() {
    return ys;
  }

  Scatter dots(String name, Color colour, IntPredicate chosen) {
    BitSet taken = new BitSet();
    int[] shown =
        Arrays.stream(rows)
            .filter(chosen)
            .filter(
                i -> {
                  int cell = cell(x[i], xs) * (GRID + 1) + cell(y[i], ys);
                  boolean free = !taken.get(cell);
                  taken.set(cell);
                  return free;
                })
            .toArray();
    panel.dots(
        name,
        across.of(gather(x, shown)),
        up.of(gather(y, shown)),
        colour,
        rows.length > 1000 ? 2.5 : 4.5);
    return this;
  }

  /** Draws every row, and a line through them in their order. */
  Scatter joined(String name, Color colour) {
    if (rows.length > 0) {
      panel.line(name, across.of(gather(x, rows)), up.of(gather(y, rows)), colour);
      dots("computed", colour, i -> true);
    }
    return this;
  }

  private static int cell(double value, DoubleSummaryStatistics range) {
    return (int)
        (GRID * ((value / 2 - range.getMin() / 2) / (range.getMax() / 2 - range.getMin() / 2)));
  }

  Scatter guide(String name, double[] atX, double[] atY, Color colour) {
    if (atX.length > 1) {
      panel.guide(name, across.of(atX), up.of(atY), colour);
    }
    return this;
  }

  Scatter level(String name, double value) {
    return guide(
        name, new double[] {xs.getMin(), xs.getMax()}, new double[] {value, value}, Color.GRAY);
  }

  /** Writes the numbers of the few rows of greatest size beside them, unless they would overlap. */
  Scatter numbers(IntToLongFunction number, IntToDoubleFunction size) {
    List<Integer> done = new ArrayList<>();
    for (int k = 0; k < LABELS; k++) {
      Arrays.stream(rows)
          .filter(i -> size.applyAsDouble(i) > 0 && !done.contains(i))
          .reduce((a, b) -> size.applyAsDouble(b) > size.applyAsDouble(a) ? b : a)
          .ifPresent(
              i -> {
                if (done.stream()
                    .noneMatch(
                        j ->
                            Math.abs(cell(x[i], xs) - cell(x[j], xs)) < GRID / 20
                                && Math.abs(cell(y[i], ys) - cell(y[j], ys)) < GRID / 30)) {
                  panel.label(
                      String.valueOf(number.applyAsLong(i)),
                      across.of(new double[] {x[i]})[0],
                      up.of(new double[] {y[i]})[0]);
                }
                done.add(i);
              });
    }
    return this;
  }

  Panel panel() {
    return panel;
  }

  static double[] gather(double[] values, int[] indices) {
    return Arrays.stream(indices).mapToDouble(i -> values[i]).toArray();
  }
}
