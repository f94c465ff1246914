package dev.leverage.internal.solver.approximate;

import dev.leverage.internal.backend.Arena;
import dev.leverage.internal.backend.LoadedKernel;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.Lanes;
import dev.leverage.internal.solver.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the error of a plan from probes, each a {@link LocalProblem}, before any pass over the
 * rows.
 */
final class ErrorCheck {
  static final int ROW_PROBES = 48;

  static final int QUERY_PROBES = 24;

  /** The rows that stand for all beyond a probe's patch. */
  static final int THINNED = 448;

  /** The same for a second, coarser look, which shows how much the thinning hides. */
  private static final int COARSE = THINNED / 4;

  /** The rows that are compared at a probe with no patch. */
  private static final int TARGETS = 8;

  /** The same in a cell. */
  private static final int CELL_TARGETS = 32;

  /** The leaves of the tree by which sparse regions get their share of probes. */
  private static final int STRATA = 128;

  /**
   * The error, and what it would be if each row met twice as many of the landmarks.
   *
   * @param share the share of the probes that it took
   */
  record Outcome(ErrorSize error, ErrorSize withMoreNeighbours, double share) {}

  /** One of {@link Geometry#treeRows} at which a probe lies, and the rows that it stands for. */
  record Place(int row, double weight) {}

  /**
   * A probe, the share of all values that it stands for, and its exact values once they are known.
   */
  private static final class Site {
    private final Supplier<LocalProblem> maker;
    private final double weight;
    private @Nullable LocalProblem probe;
    private @Nullable HatDiagonal exact;

    Site(Supplier<LocalProblem> maker, double weight) {
      this.maker = maker;
      this.weight = weight;
    }

    LocalProblem probe() {
      if (probe == null) {
        probe = maker.get();
      }
      return probe;
    }
  }

  private final Problem problem;
  private final Geometry geometry;
  private final boolean leftOut;
  private final int thinned;
  private final @Nullable ErrorCheck coarse;
  private final Map<@Nullable Cells, List<Site>> sites = new HashMap<>();

  /** With {@code leftOut}, the values are not the scores h but h / (1 - h), as a new row has. */
  ErrorCheck(Problem problem, Geometry geometry, boolean leftOut) {
    this(problem, geometry, leftOut, THINNED);
  }

  private ErrorCheck(Problem problem, Geometry geometry, boolean leftOut, int thinned) {
    this.thinned = thinned;
    coarse = thinned > COARSE ? new ErrorCheck(problem, geometry, leftOut, COARSE) : null;
    this.problem = problem;
    this.geometry = geometry;
    this.leftOut = leftOut;
  }

  /** The error at the fitted rows. One that misses the aim is estimated only roughly. */
  Outcome ofRows(Job job, NearLandmarks landmarks, @Nullable Cells cells, double aim) {
    List<Site> all =
        sites.computeIfAbsent(cells, key -> cells == null ? atRows(job) : atCells(job, cells));
    List<ErrorSize.Observed> errors = new ArrayList<>();
    List<ErrorSize.Observed> wider = new ArrayList<>();
    double share = 0;
    for (boolean first : new boolean[] {true, false}) {
      if (first || !ErrorSize.of(errors).isWellAbove(aim)) {
        List<Site> some =
            IntStream.range(0, all.size())
                .filter(k -> (k % 3 == 0) == first)
                .mapToObj(all::get)
                .toList();
        compare(job, some, landmarks, cells, errors, coarse == null ? null : wider);
        share += (double) some.size() / all.size();
      }
    }
    ErrorSize error = ErrorSize.of(errors);
    ErrorSize widened = wider.isEmpty() ? error : ErrorSize.of(wider);
    double hidden =
        coarse == null || error.accuracy() > aim
            ? 1
            : hidden(error, coarse.ofRows(job, landmarks, cells, Double.POSITIVE_INFINITY).error());
    return new Outcome(spread(error.times(hidden)), spread(widened.times(hidden)), share);
  }

  /**
   * A smooth kernel carries the errors of the worst rows to all the others, from farther away than
   * a probe sees. The share that arrives is fitted to true errors.
   */
  private ErrorSize spread(ErrorSize error) {
    return coarse != null && problem.kernel().profile().isSmooth()
        ? new ErrorSize(Math.max(error.median(), error.percentile99() / 12), error.percentile99())
        : error;
  }

  /**
   * In many dimensions the far rows matter one by one, and the error grows with the number that a
   * probe keeps. This is the factor by which it will grow on to all rows. Growth slows down, and a
   * fifth more may be chance; the constants are fitted to true errors.
   */
  private double hidden(ErrorSize fine, ErrorSize rough) {
    double steps =
        Math.log((double) geometry.thinning().total() / THINNED)
            / Math.log((double) THINNED / COARSE);
    double growth = Math.min(4, fine.median() / Math.max(rough.median(), Double.MIN_NORMAL)) / 1.2;
    return growth > 1 && steps > 0 ? Math.pow(growth, 0.75 * Math.min(steps, 2)) : 1;
  }

  /** The error of the leverage at some queries, of which patches have answered those named. */
  ErrorSize ofQueries(
      Job job,
      NearLandmarks landmarks,
      @Nullable Cells cells,
      PointSet queries,
      IntPredicate byPatch) {
    int count = Math.min(QUERY_PROBES, queries.size());
    SplittableRandom random = new SplittableRandom(geometry.seed());
    int[] chosen = new int[count];
    Arrays.setAll(
        chosen,
        k ->
            (int)
                random.nextLong(
                    (long) k * queries.size() / count, (k + 1L) * queries.size() / count));
    PointSet sketched = geometry.sketch().of(queries.select(chosen));
    int room = geometry.room(job);
    List<Site> some = new ArrayList<>();
    for (int k = 0; k < count; k++) {
      double[] at = sketched.point(k);
      PointSet query = queries.select(new int[] {chosen[k]});
      if (byPatch.test(chosen[k])) {
        Cells around = geometry.around(job, cells);
        int cell = around.locate(sketched, k);
        some.add(
            new Site(
                () -> {
                  int[] patch = around.patch(cell);
                  return new LocalProblem(
                      problem,
                      cells == null ? at : around.centres().point(cell),
                      patch,
                      thin(at, patch, room),
                      new int[0],
                      query);
                },
                1));
      } else {
        some.add(
            new Site(
                () ->
                    new LocalProblem(
                        problem, at, new int[0], thin(at, new int[0], room), new int[0], query),
                1));
      }
    }
    List<ErrorSize.Observed> errors = new ArrayList<>();
    compare(job, some, landmarks, cells, errors, null);
    ErrorSize error = ErrorSize.of(errors);
    return coarse == null
        ? error
        : spread(
            error.times(hidden(error, coarse.ofQueries(job, landmarks, cells, queries, byPatch))));
  }

  private Thinning.Sample thin(double[] centre, int[] patch, int room) {
    return geometry.thinning().around(centre, real(patch), Math.min(thinned, room - patch.length));
  }

  private static int[] real(int[] rows) {
    return Arrays.stream(rows).filter(row -> row != Cells.PADDING).toArray();
  }

  /** Half of the chance to be a probe is shared among rows, and half among the tree's leaves. */
  static List<Place> places(Geometry geometry) {
    int[][] leaves = geometry.tree().members(geometry.tree().growTo(STRATA));
    double total = Arrays.stream(leaves).mapToInt(leaf -> leaf.length).sum();
    SplittableRandom random = new SplittableRandom(geometry.seed());
    List<Place> places = new ArrayList<>();
    double due = random.nextDouble();
    for (int[] leaf : leaves) {
      double expected = ROW_PROBES * (leaf.length / total + 1.0 / leaves.length) / 2;
      for (due += expected; due >= 1; due--) {
        places.add(new Place(leaf[random.nextInt(leaf.length)], leaf.length / expected));
      }
    }
    return places;
  }

  private List<Site> atRows(Job job) {
    int room = geometry.room(job);
    return places(geometry).stream()
        .map(place -> new Site(() -> atRow(place.row(), room), place.weight()))
        .toList();
  }

  private LocalProblem atRow(int row, int room) {
    double[] at = geometry.treeRows().point(row);
    Thinning.Sample sample = thin(at, new int[0], room);
    int single = (int) Arrays.stream(sample.counts()).filter(count -> count == 1).count();
    return new LocalProblem(
        problem,
        at,
        new int[0],
        sample,
        Arrays.copyOf(sample.rows(), Math.min(TARGETS, single)),
        null);
  }

  /** Larger cells cost far more to probe, and each shows more. */
  static int cellProbes(int cell) {
    return cell <= Cells.USUAL ? 15 : 9;
  }

  private List<Site> atCells(Job job, Cells cells) {
    int count = Math.min(cellProbes(cells.size()), cells.count());
    double phase = new SplittableRandom(geometry.seed()).nextDouble();
    int room = geometry.room(job);
    return IntStream.range(0, count)
        .map(k -> (int) ((k + phase) * cells.count() / count))
        .mapToObj(
            cell ->
                new Site(
                    () -> {
                      int[] patch = cells.patch(cell);
                      double[] at = cells.centres().point(cell);
                      int[] members = real(cells.members(cell));
                      int[] targets =
                          Arrays.copyOfRange(
                              members, Math.max(0, members.length - CELL_TARGETS), members.length);
                      Thinning.Sample others =
                          geometry
                              .thinning()
                              .aroundAndBeside(
                                  at, real(patch), targets, Math.min(thinned, room - patch.length));
                      return new LocalProblem(problem, at, patch, others, targets, null);
                    },
                    1))
        .toList();
  }

  /** Solves the probes both ways, with one wait for each lane, and adds to the lists of errors. */
  private void compare(
      Job job,
      List<Site> some,
      NearLandmarks landmarks,
      @Nullable Cells cells,
      List<ErrorSize.Observed> errors,
      @Nullable List<ErrorSize.Observed> wider) {
    if (some.isEmpty()) {
      return;
    }
    HatDiagonal[] asPlanned = new HatDiagonal[some.size()];
    HatDiagonal[] asWider = new HatDiagonal[some.size()];
    boolean widen = wider != null && landmarks.groups() > 1;
    int most = Landmarks.most(job, problem);
    try (Arena shared = job.arena()) {
      LoadedKernel kernel = LoadedKernel.load(shared, problem.kernel());
      Neighbourhood all =
          landmarks.groups() == 1 ? Neighbourhood.of(shared, kernel, landmarks.all()) : null;
      Outbox[] outboxes = new Outbox[Lanes.count(job, some.size())];
      long largest = (long) Patches.COLUMNS * geometry.room(job);
      Arrays.setAll(outboxes, lane -> new Outbox(shared, largest, 3 * largest * some.size()));
      Lanes.forEach(
          job,
          "estimating the error with " + landmarks.rank() + " landmarks",
          some.size(),
          (lane, k) -> {
            Site site = some.get(k);
            LocalProblem probe = site.probe();
            if (site.exact == null) {
              try (Arena arena = job.arena()) {
                probe.solveExactly(arena, kernel, outboxes[lane], hat -> site.exact = hat);
              }
            }
            try (Arena arena = job.arena()) {
              Neighbourhood inView =
                  all != null
                      ? all
                      : Neighbourhood.of(arena, kernel, probe.landmarksInView(landmarks, most));
              LocalProblem.Approximation approximation =
                  probe.new Approximation(arena, landmarks, inView, cells);
              if (widen) {
                approximation.solve(
                    Math.min(inView.size(), 2 * landmarks.neighbours()),
                    outboxes[lane],
                    hat -> asWider[k] = hat);
              }

              approximation.solve(
                  landmarks.neighbours(), outboxes[lane], hat -> asPlanned[k] = hat);
            }
          });
      Arrays.stream(outboxes).forEach(Outbox::flush);
    }
    for (int k = 0; k < some.size(); k++) {
      observe(some.get(k), landmarks, cells, asPlanned[k], errors);
      if (wider != null && widen) {
        observe(some.get(k), landmarks, cells, asWider[k], wider);
      }
    }
  }

  private void observe(
      Site site,
      NearLandmarks landmarks,
      @Nullable Cells cells,
      HatDiagonal got,
      List<ErrorSize.Observed> errors) {
    HatDiagonal exact = Objects.requireNonNull(site.exact);
    int[] targets = site.probe().targets();
    int group = site.probe().group(landmarks);
    // A single row of another group would meet other landmarks.
    int[] counted =
        IntStream.range(0, got.scores().length)
            .filter(k -> k == 0 || cells != null || landmarks.groupOfRow(targets[k]) == group)
            .toArray();
    for (int k : counted) {
      double ratio = got.scores()[k] == exact.scores()[k] ? 1 : got.scores()[k] / exact.scores()[k];
      if (leftOut && targets.length > 0) {
        ratio *= exact.complements()[k] / got.complements()[k];
      }
      errors.add(new ErrorSize.Observed(Math.abs(ratio - 1), site.weight / counted.length));
    }
  }
}
