package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.solver.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cheapest plan that meets an accuracy. It follows two tracks, with and without cells,
 * always checks the one that promises less work, and enlarges a plan that fails.
 */
final class Planner {
  /** Estimates are noisy, so a plan must beat the aim by this factor. */
  private static final double MARGIN = 0.8;

  /** The share of the exact method's work that checks may take, before that method takes over. */
  private static final double SEARCH = 0.1;

  /** Unless the user fixes the landmarks, a row meets no more than this many. */
  private static final int MOST_NEIGHBOURS = 2048;

  /** The most bytes of the sums and their posterior, where those travel between processes. */
  private static final double MOST_SENT = 1 << 28;

  /** A plan with its landmarks, and the error that it will have. */
  record Choice(Plan plan, NearLandmarks landmarks, ErrorSize error) {}

  /**
   * The next plan on a track.
   *
   * @param error that of the plan before, in units of the aim
   * @param lastRank the landmarks of the plan before
   */
  private record Track(Plan plan, double error, int lastRank) {}

  private final Job job;
  private final Problem problem;
  private final LandmarkChoice asked;
  private final Geometry geometry;
  private final ErrorCheck check;

  Planner(Job job, Problem problem, LandmarkChoice asked, Geometry geometry, ErrorCheck check) {
    this.job = job;
    this.problem = problem;
    this.asked = asked;
    this.geometry = geometry;
    this.check = check;
  }

  /** The least work of any plan. */
  static double leastFlops(Problem problem, LandmarkChoice asked) {
    return firstPlans(problem, asked, Landmarks.LIMIT).stream()
        .mapToDouble(plan -> plan.flops(problem) + plan.checkFlops(problem))
        .min()
        .orElseThrow();
  }

  /** About the work of exact scores. */
  static double denseFlops(Problem problem) {
    double n = problem.size();
    return (2 * n / 3 + 2.0 * problem.points().dimension() + 30) * n * n;
  }

  static List<Plan> firstPlans(Problem problem, LandmarkChoice asked, int most) {
    int m = asked.given() != null ? asked.rank() : Math.min(problem.size(), asked.rank());
    // A smooth kernel gains far more from further neighbours than a rough one does.
    int k = problem.kernel().profile().isSmooth() ? 128 : 64;
    if (m == 0) {
      return List.of(
          new Plan(Math.min(most, Math.max(64, Math.min(1024, problem.size() / 4))), k, 1),
          new Plan(Math.min(most, 128), 128, Cells.USUAL));
    }
    return List.of(
        new Plan(m, asked.given() != null ? m : k, 1),
        new Plan(m, asked.given() != null ? m : 128, Cells.USUAL));
  }

  /** The choice, or null where no plan that meets the aim costs less than {@code budget} flops. */
  @Nullable Choice choose(double budget) {
    int most = Landmarks.most(job, problem);
    List<Plan> first = firstPlans(problem, asked, most);
    Plan smallest = first.get(1);
    if (smallest.rank() > most) {
      throw new IllegalArgumentException(
          smallest.rank() + " landmarks are more than the " + most + " that this back end takes");
    }
    if (budget <= leastFlops(problem, asked)) {
      return null;
    }
    job.memory()
        .require(
            smallest.doubles(job, problem),
            "working with " + smallest.rank() + " landmarks",
            "Use fewer landmarks");
    if (geometry.hasAllRows() && Cells.areOne(problem.size(), geometry.patchRoom(job))) {
      NearLandmarks all = landmarksOf(new Plan(smallest.rank(), smallest.rank(), Cells.USUAL));
      return new Choice(new Plan(all.rank(), all.rank(), Cells.USUAL), all, ErrorSize.NONE);
    }
    List<Track> tracks =
        new ArrayList<>(
            first.stream()
                .filter(plan -> fits(plan) && (geometry.hasAllRows() || !plan.byCells()))
                .map(plan -> new Track(plan, 1, Integer.MAX_VALUE))
                .toList());
    double aim = MARGIN * asked.accuracy();
    Choice best = null;
    double spent = 0;
    // Where the exact method cannot take over, its work still ends the search.
    double limit = Double.isFinite(budget) || !geometry.hasAllRows() ? budget : denseFlops(problem);
    while (!tracks.isEmpty()) {
      Track track = Collections.min(tracks, Comparator.comparingDouble(this::promise));
      tracks.remove(track);
      boolean isFirst = track.lastRank() == Integer.MAX_VALUE;
      if (work(track.plan()) >= (isFirst ? budget : limit)
          || (!isFirst && spent > SEARCH * limit)) {
        continue;
      }
      NearLandmarks landmarks = landmarksOf(track.plan());
      Plan plan = new Plan(landmarks.rank(), landmarks.neighbours(), track.plan().cell());
      ErrorCheck.Outcome outcome = check.ofRows(job, landmarks, cellsOf(plan), asked.accuracy());
      Choice choice = new Choice(plan, landmarks, outcome.error());
      spent += outcome.share() * plan.checkFlops(problem);

      // Where another check would cost about as much as the scores, the aim itself must do.
      double enough = plan.checkFlops(problem) > plan.flops(problem) / 2 ? asked.accuracy() : aim;
      if (outcome.error().accuracy() <= asked.accuracy() && outcome.error().median() <= enough) {
        return choice;
      }
      best = best == null || isBetter(choice, best) ? choice : best;
      double error = outcome.error().accuracy() / aim;
      boolean stalled = plan.rank() > track.lastRank() && error > MARGIN * track.error();
      larger(plan, outcome, stalled, plan.rank() < track.plan().rank() ? plan.rank() : most)
          .ifPresent(next -> tracks.add(new Track(next, error, plan.rank())));
    }
    if (Double.isFinite(budget) && (best == null || best.error().accuracy() > asked.accuracy())) {
      return null;
    }
    Choice last = Objects.requireNonNull(best);
    return new Choice(
        last.plan(),
        last.landmarks(),
        check
            .ofRows(job, last.landmarks(), cellsOf(last.plan()), Double.POSITIVE_INFINITY)
            .error());
  }

  /** More work must buy a clearly smaller error. */
  private boolean isBetter(Choice next, Choice best) {
    boolean cheaper = next.plan().flops(problem) < best.plan().flops(problem);
    return next.error().accuracy() < (cheaper ? 1 / MARGIN : MARGIN) * best.error().accuracy();
  }

  /** More neighbours where they would help much. Otherwise more landmarks, while those help. */
  private Optional<Plan> larger(Plan plan, ErrorCheck.Outcome outcome, boolean stalled, int most) {
    int m = plan.rank();
    int k = plan.neighbours();
    int cell = plan.cell();
    boolean fixed = asked.rank() > 0;
    Plan moreNeighbours = new Plan(m, fixed ? 2 * k : Math.min(MOST_NEIGHBOURS, 2 * k), cell);
    Plan moreLandmarks = fixed ? plan : withMoreLandmarks(plan, most);
    Plan largerCells =
        new Plan(m, k, plan.byCells() && 4 * cell <= geometry.patchRoom(job) ? 2 * cell : cell);
    boolean neighboursHelp =
        outcome.withMoreNeighbours().accuracy() < 0.7 * outcome.error().accuracy();
    return Stream.of(
            neighboursHelp ? moreNeighbours : plan,
            stalled ? largerCells : plan,
            moreLandmarks,
            moreNeighbours,
            largerCells)
        .filter(
            next ->
                !next.equals(plan)
                    && fits(next)
                    && next.hostBytes(problem) < Runtime.getRuntime().maxMemory() / 2.0
                    && (geometry.hasAllRows() || next.hostBytes(problem) <= MOST_SENT))
        .findFirst();
  }

  /** A few landmarks cost next to nothing, so they double until the work is clearly more. */
  private Plan withMoreLandmarks(Plan plan, int most) {
    Plan next = plan;
    while (next.rank() < most && next.flops(problem) < 1.2 * plan.flops(problem)) {
      int m = Math.min(most, 2 * next.rank());
      // Beside the work on cells, more neighbours are cheap.
      next = new Plan(m, Math.max(plan.neighbours(), plan.byCells() ? m / 8 : 0), plan.cell());
    }
    return next;
  }

  /** The work at which a track may meet the aim, if its error falls as its work grows. */
  private double promise(Track track) {
    return work(track.plan()) * track.error();
  }

  private double work(Plan plan) {
    return plan.flops(problem) + plan.checkFlops(problem);
  }

  private boolean fits(Plan plan) {
    return job.memory().fits(plan.doubles(job, problem));
  }

  private @Nullable Cells cellsOf(Plan plan) {
    return plan.byCells() ? geometry.cells(job, plan.cell()) : null;
  }

  private NearLandmarks landmarksOf(Plan plan) {
    PointSet given = asked.given();
    PointSet all = given != null ? given : geometry.landmarks(plan.rank());
    // A row that is a landmark needs no neighbours, so it shows nothing of what a query needs.
    // Where most are, and no rows will be kept to correct a query, it meets all the landmarks of a
    // small table.
    boolean onRows = !geometry.hasAllRows() && 2 * all.size() > problem.size();
    return new NearLandmarks(
        geometry, all, Math.max(plan.neighbours(), onRows ? MOST_NEIGHBOURS / 2 : 0));
  }
}
