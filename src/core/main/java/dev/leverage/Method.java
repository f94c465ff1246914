package dev.leverage;

import dev.leverage.internal.approximate.ApproximateFit;
import dev.leverage.internal.approximate.LandmarkChoice;
import dev.leverage.internal.approximate.Landmarks;
import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.exact.ExactFit;
import dev.leverage.internal.exact.ExactScores;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.run.Fitted;
import dev.leverage.internal.run.Job;
import dev.leverage.internal.run.Problem;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How scores or a fit are computed. Immutable. */
public final class Method {
  /** The most points for which the automatic choice is exact. */
  static final int MOST_EXACT = 10_000;

  enum Kind {
    EXACT,
    APPROXIMATE,
    TOLERANCE,
    AUTOMATIC
  }

  private final Kind kind;
  private final int rank;
  private final @Nullable Points landmarks;
  private final double tolerance;
  private final long seed;

  private Method(Kind kind, int rank, @Nullable Points landmarks, double tolerance, long seed) {
    this.kind = kind;
    this.rank = rank;
    this.landmarks = landmarks;
    this.tolerance = tolerance;
    this.seed = seed;
  }

  /** {@return the exact method, which takes 2n³/3 flops and a little over 4n² bytes} */
  public static Method exact() {
    return new Method(Kind.EXACT, 0, null, 0, 0);
  }

  /**
   * Randomly pivoted landmarks plus the local residual, in time linear in n and memory O(nd + m²).
   * It chooses the number m of landmarks itself, and estimates its own error.
   *
   * @return the method
   */
  public static Method approximate() {
    return new Method(Kind.APPROXIMATE, 0, null, 0, 0);
  }

  /**
   * The approximate method with a given number of landmarks.
   *
   * @param landmarks from 1 to 8,192. Fewer are used where they leave no residual
   * @return the method
   */
  public static Method approximate(int landmarks) {
    return new Method(Kind.APPROXIMATE, checkLandmarks(landmarks), null, 0, 0);
  }

  /**
   * The approximate method with the caller's own landmarks.
   *
   * @param landmarks from 1 to 8,192 points anywhere in space. Repeats are harmless
   * @return the method
   */
  public static Method approximate(Points landmarks) {
    return new Method(Kind.APPROXIMATE, checkLandmarks(landmarks.size()), landmarks, 0, 0);
  }

  /**
   * Scores with guaranteed bounds, where upper - lower ≤ tolerance · lower. The number of landmarks
   * grows until the bounds close, or until the exact method is cheaper and takes over. Where
   * neither is enough, the call throws {@link ToleranceException}.
   *
   * @param tolerance the relative width of the bounds, positive
   * @return the method, which gives scores and no fit
   */
  public static Method tolerance(double tolerance) {
    if (!(tolerance > 0 && tolerance < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException(
          "the tolerance must be positive and finite, not " + tolerance);
    }
    return new Method(Kind.TOLERANCE, 0, null, tolerance, 0);
  }

  /**
   * The exact method for up to 10,000 points, and the approximate one for more. The result's {@link
   * Provenance} says which. A later release may move the threshold.
   *
   * @return the method
   */
  public static Method automatic() {
    return new Method(Kind.AUTOMATIC, 0, null, 0, 0);
  }

  /**
   * Sets the seed of the random choices, which is 0 by default.
   *
   * @param seed any number
   * @return the same method with that seed
   */
  public Method withSeed(long seed) {
    return new Method(kind, rank, landmarks, tolerance, seed);
  }

  static int checkLandmarks(int count) {
    if (count < 1 || count > Landmarks.LIMIT) {
      throw new IllegalArgumentException(
          "the number of landmarks must be from 1 to " + Landmarks.LIMIT + ", not " + count);
    }
    return count;
  }

  /** The width that the bounds must reach, or 0 where none are asked for. */
  double width() {
    return tolerance;
  }

  long seed() {
    return seed;
  }

  /** The flops that this method takes, roughly. */
  double flops(PointSet points) {
    int n = points.size();
    double exact = ExactScores.flops(n, points.dimension());
    return isExactFor(n) ? exact : Math.min(exact, ApproximateFit.flops(n, points.dimension()));
  }

  /** This method, with the automatic choice made for n points. */
  Method decidedFor(int n, Consumer<String> notes) {
    if (kind != Kind.AUTOMATIC) {
      return this;
    }
    Method chosen = isExactFor(n) ? exact() : approximate();
    notes.accept(chosen + " scores, for " + n + " points");
    return chosen.withSeed(seed);
  }

  /** Fits into an arena that must outlive the fit. */
  Fitted fit(Job job, Arena arena, Problem problem) {
    if (kind == Kind.TOLERANCE) {
      throw new IllegalArgumentException(
          "a tolerance bounds scores only: use the exact or the approximate method here");
    }
    if (decidedFor(problem.size(), job::note).kind == Kind.EXACT) {
      return new ExactFit(job, arena, problem);
    }
    int d = problem.points().dimension();
    if (landmarks != null && landmarks.dimension() != d) {
      throw new IllegalArgumentException(
          "the landmarks have " + landmarks.dimension() + " coordinates, but the points have " + d);
    }
    return new ApproximateFit(
        job,
        arena,
        problem,
        new LandmarkChoice(rank, landmarks == null ? null : landmarks.set(), seed));
  }

  private boolean isExactFor(int n) {
    return kind == Kind.EXACT || (kind == Kind.AUTOMATIC && n <= MOST_EXACT);
  }

  /** Describes the method for people to read. */
  @Override
  public String toString() {
    return kind == Kind.TOLERANCE ? "tolerance " + tolerance : kind.name().toLowerCase(Locale.ROOT);
  }
}
