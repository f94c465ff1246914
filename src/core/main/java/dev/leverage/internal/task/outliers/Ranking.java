package dev.leverage.internal.task.outliers;

import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.task.KernelSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Rows in the user's order, and the rule that flags them.
 *
 * @param pValues those of queries, against this number of {@code clean} rows
 * @param threshold a flagged row's outlyingness is above it, or a flagged query's p-value is not
 * @param apart the share of the rows that {@link Outlyingness#shareApart} gives, or 0
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record Ranking(
    double[] outlyingness,
    double @Nullable [] pValues,
    int clean,
    double threshold,
    double apart,
    KernelSpec kernel,
    double lambda,
    JobReport fit) {
  /** The p-value at or below which a query is flagged. */
  private static final double LEVEL = 0.01;

  /** From this share on, the rows that stand apart hide each other. */
  private static final double MANY = 0.2;

  static Ranking ofOwnRows(
      double[] outlyingness,
      double fence,
      double apart,
      KernelSpec kernel,
      double lambda,
      JobReport fit) {
    return new Ranking(outlyingness, null, 0, fence, apart, kernel, lambda, fit);
  }

  static Ranking ofQueries(
      double[] outlyingness,
      double[] pValues,
      int clean,
      KernelSpec kernel,
      double lambda,
      JobReport fit) {
    return new Ranking(outlyingness, pValues, clean, 0, 0, kernel, lambda, fit)
        .withContamination(LEVEL);
  }

  /** As in PyOD, the threshold is the fitted rows' quantile at 1 - share. */
  public Ranking withContamination(double share) {
    if (!(share > 0 && share <= 0.5)) {
      throw new IllegalArgumentException(
          "the contamination is a share above 0 and up to 0.5, such as 0.05 for 5%, not " + share);
    }
    double limit;
    if (pValues == null) {
      double[] sorted = Outlyingness.sorted(outlyingness);
      limit = sorted[(int) ((sorted.length - 1) * (1 - share) + 1e-7)] + Outlyingness.TIE;
    } else {
      limit = Math.max(share, 1.0 / (clean + 1));
    }
    return new Ranking(outlyingness, pValues, clean, limit, 0, kernel, lambda, fit);
  }

  public double[] scores() {
    return Arrays.stream(outlyingness).map(this::leverage).toArray();
  }

  private double leverage(double value) {
    return Outlyingness.residual(value) * kernel.variance() / lambda;
  }

  public int[] ranks() {
    int[] order = Outlyingness.falling(outlyingness);
    int[] ranks = new int[order.length];
    for (int i = 0; i < order.length; i++) {
      ranks[order[i]] = i + 1;
    }
    return ranks;
  }

  public boolean[] flags() {
    boolean[] flags = new boolean[outlyingness.length];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = pValues == null ? outlyingness[i] > threshold : pValues[i] <= threshold;
    }
    return flags;
  }

  /** That of the fit, and the rule. */
  public JobReport report() {
    if (pValues != null) {
      return fit.with(List.of("flagged at a p-value of " + threshold + " or less"), List.of());
    }
    long flagged = Arrays.stream(outlyingness).filter(value -> value > threshold).count();
    boolean hidden = apart >= MANY && 100 * flagged < outlyingness.length;
    return fit.with(
        List.of("flagged above the score " + leverage(threshold)),
        hidden
            ? List.of(
                String.format(
                    Locale.ROOT,
                    "%s flagged, but about %.0f%% of the rows stand apart from the rest, which is too many for the rule to call them rare. The ranks still hold: give the contamination that you expect, or score against clean rows",
                    flagged == 0 ? "nothing is" : "little is",
                    100 * apart))
            : List.of());
  }
}
