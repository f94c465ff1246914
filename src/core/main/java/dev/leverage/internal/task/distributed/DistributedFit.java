package dev.leverage.internal.task.distributed;

import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.HatDiagonal;
import dev.leverage.internal.model.Predictor;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.solver.Problem;
import dev.leverage.internal.solver.approximate.SamplePlanner;
import dev.leverage.internal.solver.approximate.SumPlan;
import dev.leverage.internal.solver.approximate.SummedFit;
import dev.leverage.internal.store.Archive;
import dev.leverage.internal.task.KernelSpec;
import dev.leverage.internal.task.Lambda;
import dev.leverage.internal.task.ModelHeader;
import dev.leverage.internal.task.Placement;
import dev.leverage.internal.task.RidgeRegression;
import dev.leverage.internal.task.SolverChoice;
import dev.leverage.internal.task.TrainingSet;
import dev.leverage.internal.task.WeightedPoints;
import dev.leverage.internal.task.density.DensityCheck;
import dev.leverage.internal.task.outliers.FittedDetector;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fits to a {@link SplitTable} in three passes: a sample fixes the scaling and places the
 * landmarks, the rows near some probes choose a plan and state its error, and the sums give the
 * model. No process ever holds more than a block of the rows and summaries of a fixed size.
 */
public final class DistributedFit {
  /**
   * What is fitted, and how.
   *
   * @param kind one of the kinds of {@link ModelHeader}, other than features
   * @param choice gives the accuracy, the seed and any fixed number of landmarks
   * @param weighted whether the rows' weights count as given, in place of 1 / n
   * @param intercept whether a regression has one
   * @param columns a name for each coordinate, or none
   * @param attributes text to keep with the model
   */
  public record Request(
      String kind,
      KernelSpec kernel,
      double lambda,
      SolverChoice choice,
      boolean weighted,
      boolean intercept,
      List<String> columns,
      Map<String, String> attributes) {}

  /** The sampled rows at which the finished model is tried. */
  private static final int TRIED = 4096;

  /** The share of them in doubt that is worth a warning. */
  private static final double MANY_IN_DOUBT = 0.01;

  /** A weight of more than this many times the mean is heavy. */
  private static final double HEAVY = 100;

  private final Dispatcher dispatcher;
  private final SplitTable table;
  private final Request request;
  private final SamplePass.Census census;
  private final RowBlock drawn;
  private final TrainingSet data;
  private final Placement placement;

  /** The drawn rows, with the ridge and the unit of weight of the whole table. */
  private final Problem sample;

  private DistributedFit(
      Dispatcher dispatcher, SplitTable table, Request request, SamplePass.Census census) {
    this.dispatcher = dispatcher;
    this.table = table;
    this.request = request;
    this.census = census;
    drawn = new SamplePass(seed()).sample(census);
    data =
        new TrainingSet(
            dispatcher, new WeightedPoints(drawn.points(), shares(drawn), null), request.kernel());
    placement = data.placement();
    sample =
        new Problem(
            drawn.placed(placement, census.largestWeight),
            placement.function(),
            ridge(),
            request.lambda());
  }

  /** Returns the saved model. The dispatcher runs the steps between the passes. */
  public static ModelBytes run(Dispatcher dispatcher, SplitTable table, Request request) {
    Lambda.check(request.lambda());
    SamplePass.Census census = table.fold(new SamplePass(request.choice().seed()));
    if (census == null) {
      throw new IllegalArgumentException(
          "there are no points" + (request.weighted() ? " of positive weight" : ""));
    }
    return new DistributedFit(dispatcher, table, request, census).fit();
  }

  private long seed() {
    return request.choice().seed();
  }

  private boolean is(String kind) {
    return request.kind().equals(kind);
  }

  /** Weights that add up to 1, or none. */
  private double @Nullable [] shares(RowBlock rows) {
    if (!request.weighted()) {
      return null;
    }
    double[] relative = Arrays.stream(rows.weights()).map(w -> w / census.largestWeight).toArray();
    double total = Arrays.stream(relative).sum();
    return Arrays.stream(relative).map(w -> w / total).toArray();
  }

  private double ridge() {
    double largest = request.weighted() ? census.largestWeight : 1.0 / census.rows;
    return Lambda.ridge(request.lambda(), largest, request.kernel().variance());
  }

  /**
   * The drawn rows that place the landmarks. A p-value needs clean rows that the landmarks explain
   * no better than they do a query, so for outliers the last fifth is left to be those.
   */
  private int placing() {
    if (!is(ModelHeader.OUTLIERS)) {
      return drawn.size();
    }
    if (drawn.size() < 2) {
      throw new IllegalArgumentException("ranking outliers needs at least 2 points");
    }
    return drawn.size() - Math.max(1, drawn.size() / 5);
  }

  private Problem drawnRows(int from, int to) {
    return sample.withPoints(sample.points().select(IntStream.range(from, to).toArray()));
  }

  private ModelBytes fit() {
    SamplePlanner planner = new SamplePlanner(drawnRows(0, placing()), census.rows, seed());
    ModelHeader draft = header(dispatcher.run(planner.cost(), Job::report));
    SumPlan plan = plan(planner, draft);

    int targets = !is(ModelHeader.REGRESSION) ? 0 : request.intercept() ? 2 : 1;
    double unit = RidgeRegression.unitFor(census.largestTarget);
    // The intercept makes up for any centre, so the sample's mean serves.
    double mean =
        targets < 2
            ? 0
            : sample
                .points()
                .weightedMean(Arrays.stream(drawn.targets()).map(y -> y / unit).toArray());
    SumPass.Sums sums =
        table.fold(
            new SumPass(
                ModelBytes.of(draft, plan::store), census.largestWeight, targets, unit, mean));
    if (sums == null || sums.rows != census.rows) {
      throw changed(sums == null ? 0 : sums.rows);
    }
    return dispatcher.run(
        planner.cost(),
        job -> {
          noteTable(job);
          SummedFit fit = plan.solve(job, sums.groups, targets);
          Consumer<Archive> body =
              targets > 0 ? regression(job, fit, unit, mean) : leverage(job, fit);
          return ModelBytes.of(header(data.report(job)), body);
        });
  }

  private SumPlan plan(SamplePlanner planner, ModelHeader draft) {
    // Other draws than the sample's, or the heaviest rows of a probe would be those of the
    // landmarks.
    ProbePass pass = new ProbePass(ModelBytes.of(draft, planner.probeRows()::store), ~seed());
    RowBlock gathered = table.fold(pass);
    if (gathered == null) {
      throw changed(0);
    }
    RowBlock near = gathered.shuffled(seed());
    PointSet placed = near.placed(placement, census.largestWeight);
    SolverChoice choice = request.choice();
    return dispatcher.run(
        planner.cost(),
        job -> planner.plan(job, placed, pass.bits(near), choice.rank(), choice.accuracy()));
  }

  private IllegalArgumentException changed(long rows) {
    return new IllegalArgumentException(
        "the table changed while it was read: it had "
            + census.rows
            + " rows, and then "
            + rows
            + ". Write it out or cache it first");
  }

  private ModelHeader header(JobReport report) {
    return new ModelHeader(
        request.kind(), placement, report, request.columns(), request.attributes());
  }

  private void noteTable(Job job) {
    job.log()
        .note(
            "summed over "
                + census.rows
                + " rows"
                + (drawn.size() < census.rows
                    ? ", of which " + drawn.size() + " gave the landmarks and any scaling"
                    : ""));
    if (table.invalidRows() > 0) {
      job.log()
          .note(
              "rows left out of the fit for a null, a NaN or an infinity: " + table.invalidRows());
    }
    if (request.weighted()) {
      Lambda.noteOnWeights(census.totalWeight).ifPresent(job.log()::note);
      warnOfHeavyRows(job);
    }
  }

  /** Uniform samples miss a few heavy rows, which matters if one alone can score noticeably. */
  private void warnOfHeavyRows(Job job) {
    double timesMean = census.largestWeight / census.totalWeight * census.rows;
    if (timesMean > HEAVY && 1 / ridge() > request.choice().accuracy()) {
      job.log()
          .warn(
              String.format(
                  Locale.ROOT,
                  "the largest weight is %.0f times the mean, but the rows are sampled without regard to their weights. So the results at and beside the heaviest rows can be far less accurate than stated. More landmarks or a larger lambda lower that error",
                  timesMean));
    }
  }

  private Consumer<Archive> regression(Job job, SummedFit fit, double unit, double mean) {
    Predictor function = fit.regression(job, mean);
    return archive -> {
      archive.settings().put("target_unit", unit);
      function.store(archive);
    };
  }

  /** A model of leverage gets now what others work out from their rows. */
  private Consumer<Archive> leverage(Job job, SummedFit fit) {
    double doubtful = fit.shareInDoubt(job, drawnRows(0, Math.min(TRIED, drawn.size())).points());
    if (doubtful > MANY_IN_DOUBT) {
      job.log()
          .warn(
              String.format(
                  Locale.ROOT,
                  "the model keeps no rows, and about %.0f%% of them lie so far from the landmarks that a query at or beside one gets a leverage that is too high by more than %s of itself. The rows' own scores do not suffer from that. More landmarks or a larger lambda lower it",
                  100 * doubtful,
                  request.choice().accuracy()));
    }
    Consumer<Archive> stored = fit::store;
    if (is(ModelHeader.OUTLIERS)) {
      Problem clean = drawnRows(placing(), drawn.size());
      HatDiagonal hat = fit.scores(job, clean.points());
      return stored.andThen(archive -> FittedDetector.storeClean(archive, clean, hat));
    }
    return stored.andThen(
        DensityCheck.of(job.silent(), fit, placement, data.input(), sample, census.rows, seed())
            ::store);
  }
}
