package dev.leverage.internal.random;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Rows drawn with chances that follow their scores, and the weights that make sums unbiased. */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record ImportanceSample(int[] rows, double[] weights) {
  private static ImportanceSample of(double[] weightOfEachRow) {
    return new ImportanceSample(
        IntStream.range(0, weightOfEachRow.length).filter(i -> weightOfEachRow[i] > 0).toArray(),
        Arrays.stream(weightOfEachRow).filter(weight -> weight > 0).toArray());
  }

  public static ImportanceSample withReplacement(double[] scores, int size, long seed) {
    check(scores, size);
    WeightedDraw draw = new WeightedDraw(scores);
    SplittableRandom random = new SplittableRandom(seed);
    double[] weights = new double[scores.length];
    for (int k = 0; k < size; k++) {
      weights[draw.next(random)]++;
    }
    Arrays.setAll(
        weights, i -> weights[i] == 0 ? 0 : weights[i] / size * (draw.total() / scores[i]));
    return of(weights);
  }

  /** Systematic sampling in a random order, which has the exact inclusion probabilities. */
  public static ImportanceSample distinct(double[] scores, int size, long seed) {
    int positive = check(scores, size);
    if (size > positive) {
      throw new IllegalArgumentException(
          "cannot draw " + size + " distinct rows: only " + positive + " have a positive score");
    }
    double[] chances = chances(scores, size);
    SplittableRandom random = new SplittableRandom(seed);
    double[] weights = new double[scores.length];
    int[] order =
        Arrays.stream(Shuffle.indices(scores.length, random)).filter(i -> chances[i] > 0).toArray();
    int wanted = size;
    double gap = random.nextDouble();
    for (int k = 0; k < order.length && wanted > 0; k++) {
      gap -= chances[order[k]];
      // The second case only mends rounding in the running sum.
      if (gap < 0 || order.length - k == wanted) {
        weights[order[k]] = 1 / chances[order[k]];
        wanted--;
        gap++;
      }
    }
    return of(weights);
  }

  /** min(1, c score), with c such that they sum to {@code size}. */
  private static double[] chances(double[] scores, int size) {
    double[] sorted = scores.clone();
    Arrays.sort(sorted);
    double[] sums = sorted.clone();
    for (int i = 1; i < sums.length; i++) {
      sums[i] += sums[i - 1];
    }
    int last = sorted.length - 1;
    int open = size;
    while (open > 1 && sorted[last] * open > sums[last]) {
      last--;
      open--;
    }
    double unit = sums[last] / open;
    return Arrays.stream(scores).map(score -> Math.min(1, score / unit)).toArray();
  }

  private static int check(double[] scores, int size) {
    if (size < 1) {
      throw new IllegalArgumentException("the sample's size must be positive, not " + size);
    }
    int positive = (int) Arrays.stream(scores).filter(score -> score > 0).count();
    if (positive == 0) {
      throw new IllegalArgumentException("every score is 0, so no row can be drawn");
    }
    return positive;
  }
}
