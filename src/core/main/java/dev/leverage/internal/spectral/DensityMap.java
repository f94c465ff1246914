package dev.leverage.internal.spectral;

import dev.leverage.internal.backend.BufferPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleConsumer;

/** The map from a density p to the Christoffel function C = p D(lambda / p), and its inverse. */
public final class DensityMap {
  private static final int DEGREE = 12;

  private DensityMap() {}

  /** p D(lambda / p) for each log p. At p = 0 that is lambda / k(0). */
  public static Quadrature.Values predict(
      BufferPool pool, SpectralModel model, double lambda, double[] logP, DoubleConsumer progress) {
    double logLambda = Math.log(SpectralModel.requirePositive("lambda", lambda));
    double[] ratios = new double[logP.length];
    for (int i = 0; i < logP.length; i++) {
      if (!(logP[i] < Double.POSITIVE_INFINITY)) {
        throw new IllegalArgumentException(
            "a density must be finite and not negative, but its logarithm is " + logP[i]);
      }
      ratios[i] = Math.min(logLambda - logP[i], Quadrature.LARGEST_LOG);
    }
    Quadrature.Values values = Quadrature.ofLogs(pool, model, ratios, progress);
    double[] logC = values.logD();
    for (int i = 0; i < logP.length; i++) {
      boolean empty = ratios[i] == Quadrature.LARGEST_LOG;
      logC[i] = empty ? logLambda - model.logVariance() : logC[i] + logP[i];
      values.d()[i] = Math.exp(logC[i]);
    }
    return values;
  }

  /**
   * The log p that solves p D(lambda / p) = lambda / (k(0) (1 - e)) for each query, and -Infinity
   * where e = 0.
   *
   * @param explained e, the share of k(z, z) that the fit explains
   * @param rest 1 - e, above 0. Only the ratio of the two is used, so both keep all their digits
   */
  public static double[] invert(
      BufferPool pool,
      SpectralModel model,
      double lambda,
      double[] explained,
      double[] rest,
      DoubleConsumer progress) {
    double logLambda = Math.log(SpectralModel.requirePositive("lambda", lambda));
    if (explained.length != rest.length) {
      throw new IllegalArgumentException(
          explained.length + " explained shares, but " + rest.length + " complements");
    }
    double[] out = new double[rest.length];
    double least = Double.POSITIVE_INFINITY;
    double most = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < out.length; i++) {
      if (!(explained[i] >= 0 && rest[i] > 0 && Double.isFinite(explained[i] + rest[i]))) {
        throw new IllegalArgumentException(
            "query "
                + i
                + " has no density: the explained share must lie in [0, 1), but is "
                + explained[i]
                + " with the complement "
                + rest[i]);
      }
      out[i] = Math.log(rest[i]) - Math.log(explained[i]);
      if (explained[i] > 0) {
        least = Math.min(least, out[i]);
        most = Math.max(most, out[i]);
      }
    }
    List<Piece> pieces = least <= most ? tabulate(pool, model, least, most, progress) : List.of();
    double[] starts = pieces.stream().mapToDouble(piece -> piece.odds[0]).toArray();
    for (int i = 0; i < out.length; i++) {
      if (explained[i] == 0) {
        out[i] = Double.NEGATIVE_INFINITY;
      } else {
        int at = Arrays.binarySearch(starts, out[i]);
        out[i] = logLambda - pieces.get(at >= 0 ? at : Math.max(0, -at - 2)).at(out[i]);
      }
    }
    progress.accept(1);
    return out;
  }

  /** Pieces of log(lambda / p) as a function of log((1 - e) / e), which cover least to most. */
  private static List<Piece> tabulate(
      BufferPool pool, SpectralModel model, double least, double most, DoubleConsumer progress) {
    double centre = -model.levels().start();
    List<Piece> open = new ArrayList<>();
    for (int side = -1; side <= 1; side += 2) {
      double near = centre;
      double odds = Quadrature.logOdds(pool, model, new double[] {near})[0];
      for (double step = 4; side < 0 ? odds >= least : odds <= most; step *= 2) {
        double far = centre + side * step;
        odds = Quadrature.logOdds(pool, model, new double[] {far})[0];
        if (side < 0 ? odds <= most : odds >= least) {
          open.add(new Piece(Math.min(near, far), Math.max(near, far)));
        }
        near = far;
      }
    }
    List<Piece> done = new ArrayList<>();
    while (!open.isEmpty()) {
      progress.accept(0);
      double[] logs = open.stream().flatMapToDouble(p -> Arrays.stream(p.logs)).toArray();
      double[] odds = Quadrature.logOdds(pool, model, logs);
      List<Piece> halves = new ArrayList<>();
      for (int i = 0; i < open.size(); i++) {
        Piece piece = open.get(i);
        System.arraycopy(odds, i * (DEGREE + 1), piece.odds, 0, DEGREE + 1);
        if (piece.odds[DEGREE] < least - 1e-6 || piece.odds[0] > most + 1e-6) {
          continue;
        }
        if (piece.fit(model.levels().start())) {
          done.add(piece);
        } else {
          halves.add(new Piece(piece.logs[0], piece.logs[DEGREE / 2]));
          halves.add(new Piece(piece.logs[DEGREE / 2], piece.logs[DEGREE]));
        }
      }
      if (halves.size() > 4096) {
        throw new IllegalArgumentException("D is not accurate enough to invert for this spectrum");
      }
      open = halves;
    }
    done.sort(Comparator.comparingDouble(piece -> piece.logs[0]));
    return done;
  }

  /** Newton's interpolating polynomial through the images of Chebyshev points. */
  private static final class Piece {
    private final double[] logs = new double[DEGREE + 1];
    private final double[] odds = new double[DEGREE + 1];
    private final double[] differences = new double[DEGREE + 1];

    Piece(double from, double to) {
      Arrays.setAll(logs, j -> from + (to - from) * (1 - Math.cos(Math.PI * j / DEGREE)) / 2);
    }

    /** Returns whether the last two terms are negligible, or lost in the rounding of the odds. */
    boolean fit(double start) {
      System.arraycopy(logs, 0, differences, 0, DEGREE + 1);
      for (int k = 1; k <= DEGREE; k++) {
        for (int j = DEGREE; j >= k; j--) {
          differences[j] = (differences[j] - differences[j - 1]) / (odds[j] - odds[j - k]);
        }
      }
      double span = odds[DEGREE] - odds[0];
      double last =
          Math.pow(span / 4, DEGREE - 1)
              * (Math.abs(differences[DEGREE - 1]) + span * Math.abs(differences[DEGREE]));
      double slope = (logs[DEGREE] - logs[0]) / span;
      double size = Math.abs(logs[0]) + Math.abs(start) + slope * (16 + Math.abs(odds[0]));
      return last <= 1e-11 + 16 * Kronrod.EPSILON * size;
    }

    double at(double z) {
      double value = differences[DEGREE];
      for (int j = DEGREE - 1; j >= 0; j--) {
        value = differences[j] + (z - odds[j]) * value;
      }
      return value;
    }
  }
}
