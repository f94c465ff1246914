package dev.leverage.internal.task;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Climbs a smooth function within a box, by limited-memory BFGS on the coordinates that are free.
 */
final class QuasiNewton {
  /** A function's value and gradient at x. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  record Height(double[] x, double value, double[] gradient) {}

  /** A step, and by how much the gradient fell along it. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  private record Stride(double[] step, double[] fall) {}

  private static final int MEMORY = 20;
  private static final int MOST_STEPS = 100;
  private static final int MOST_RETREATS = 8;

  /** No coordinate moves farther in one step. */
  private static final double LONGEST = 1.5;

  private QuasiNewton() {}

  /** Stops once three steps in a row have gained less than {@code gain} each. */
  static Height climb(
      Function<double[], Height> function,
      double[] start,
      double[] low,
      double[] high,
      double gain) {
    Height at = function.apply(along(start, start, 0, low, high));
    List<Stride> strides = new ArrayList<>();
    for (int steps = 0, idle = 0; steps < MOST_STEPS && idle < 3; steps++) {
      double[] direction = direction(at, strides, low, high);
      double longest = Arrays.stream(direction).map(Math::abs).max().orElseThrow();
      if (!(longest > 1e-9)) {
        break;
      }
      double length = strides.isEmpty() ? 1 / longest : Math.min(1, LONGEST / longest);
      Height next = function.apply(along(at.x(), direction, length, low, high));
      for (int k = 0; k < MOST_RETREATS && !(next.value() > at.value()); k++) {
        length /= 3;
        next = function.apply(along(at.x(), direction, length, low, high));
      }
      if (!(next.value() > at.value())) {
        break;
      }
      Stride stride =
          new Stride(difference(next.x(), at.x()), difference(at.gradient(), next.gradient()));
      strides.add(0, stride);
      if (strides.size() > MEMORY) {
        strides.remove(MEMORY);
      }
      idle = next.value() - at.value() < gain ? idle + 1 : 0;
      at = next;
    }
    return at;
  }

  /** The two-loop recursion. A coordinate that presses against its bound stays there. */
  private static double[] direction(Height at, List<Stride> strides, double[] low, double[] high) {
    double[] x = at.x();
    double[] g = at.gradient();
    IntPredicate free = c -> g[c] > 0 ? x[c] < high[c] : x[c] > low[c];
    double[] q = masked(g, free);
    List<Stride> usable =
        strides.stream()
            .map(s -> new Stride(masked(s.step(), free), masked(s.fall(), free)))
            .filter(s -> dot(s.step(), s.fall()) > 1e-10)
            .toList();
    double[] shares = new double[usable.size()];
    for (int k = 0; k < shares.length; k++) {
      Stride s = usable.get(k);
      shares[k] = dot(s.step(), q) / dot(s.step(), s.fall());
      add(-shares[k], s.fall(), q);
    }
    if (shares.length > 0) {
      Stride last = usable.get(0);
      add(dot(last.step(), last.fall()) / dot(last.fall(), last.fall()) - 1, q, q);
    }
    for (int k = shares.length - 1; k >= 0; k--) {
      Stride s = usable.get(k);
      add(shares[k] - dot(s.fall(), q) / dot(s.step(), s.fall()), s.step(), q);
    }
    return q;
  }

  private static double[] along(
      double[] x, double[] direction, double length, double[] low, double[] high) {
    return IntStream.range(0, x.length)
        .mapToDouble(c -> Math.max(low[c], Math.min(high[c], x[c] + length * direction[c])))
        .toArray();
  }

  private static double[] masked(double[] x, IntPredicate kept) {
    return IntStream.range(0, x.length).mapToDouble(c -> kept.test(c) ? x[c] : 0).toArray();
  }

  private static double[] difference(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(c -> a[c] - b[c]).toArray();
  }

  private static double dot(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(c -> a[c] * b[c]).sum();
  }

  private static void add(double times, double[] x, double[] to) {
    Arrays.setAll(to, c -> to[c] + times * x[c]);
  }
}
