package dev.leverage.internal.spectral;

import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;

/** A seeded search for the least value of a function: Nelder-Mead from the best of many samples. */
final class Search {
  /** A point and the function's value there. */
  @SuppressWarnings("ArrayRecordComponent") // passed along, never compared
  record Point(double[] w, double value) {}

  private static final Comparator<Point> LOWEST = Comparator.comparingDouble(Point::value);

  private final ToDoubleFunction<double[]> f;
  private final double enough;

  /** The search ends at any value below {@code enough}. */
  Search(ToDoubleFunction<double[]> f, double enough) {
    this.f = f;
    this.enough = enough;
  }

  /** Starts from normal samples with these standard deviations. */
  Point lowest(double[] scales, int starts) {
    SplittableRandom random = new SplittableRandom(1);
    Point[] samples = new Point[32 * starts];
    Arrays.setAll(
        samples, i -> at(Arrays.stream(scales).map(s -> s * random.nextGaussian()).toArray()));
    Arrays.sort(samples, LOWEST);
    Point best = samples[0];
    for (int i = 0; i < starts && best.value >= enough; i++) {
      Point found = descend(samples[i], scales);
      best = found.value < best.value ? found : best;
    }
    // A fresh simplex frees one that has collapsed in a valley.
    return descend(descend(best, scales), scales);
  }

  private Point at(double[] w) {
    double value = f.applyAsDouble(w);
    return new Point(w, Double.isNaN(value) ? Double.POSITIVE_INFINITY : value);
  }

  private Point along(double[] from, double[] to, double share) {
    double[] w = new double[from.length];
    Arrays.setAll(w, c -> from[c] + share * (to[c] - from[c]));
    return at(w);
  }

  private Point descend(Point start, double[] scales) {
    int d = scales.length;
    Point[] simplex = new Point[d + 1];
    simplex[d] = start;
    for (int c = 0; c < d; c++) {
      double[] w = start.w.clone();
      w[c] += scales[c] / 4;
      simplex[c] = at(w);
    }
    Arrays.sort(simplex, LOWEST);
    for (int step = 0; step < 150 * d && simplex[0].value >= enough; step++) {
      if (step > 8 && simplex[d].value - simplex[0].value <= 1e-14 * simplex[0].value) {
        break;
      }
      double[] centre = new double[d];
      for (int i = 0; i < d; i++) {
        for (int c = 0; c < d; c++) {
          centre[c] += simplex[i].w[c] / d;
        }
      }
      Point next = along(centre, simplex[d].w, -1);
      if (next.value < simplex[0].value) {
        Point further = along(centre, simplex[d].w, -2);
        next = further.value < next.value ? further : next;
      } else if (next.value >= simplex[d - 1].value) {
        next = along(centre, simplex[d].w, next.value < simplex[d].value ? -0.5 : 0.5);
      }
      if (next.value < simplex[d].value) {
        simplex[d] = next;
      } else {
        for (int i = 1; i <= d; i++) {
          simplex[i] = along(simplex[0].w, simplex[i].w, 0.5);
        }
      }
      Arrays.sort(simplex, LOWEST);
    }
    return simplex[0];
  }
}
