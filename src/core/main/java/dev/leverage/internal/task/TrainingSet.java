package dev.leverage.internal.task;

import dev.leverage.internal.kernel.GivenMatrix;
import dev.leverage.internal.kernel.MedianDistance;
import dev.leverage.internal.kernel.PointSet;
import dev.leverage.internal.model.ColumnScales;
import dev.leverage.internal.model.Scaling;
import dev.leverage.internal.runtime.Cost;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Job;
import dev.leverage.internal.runtime.JobReport;
import dev.leverage.internal.solver.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A user's points and kernel, checked and put in the form that solvers take. */
public final class TrainingSet {
  private final PointSet all;
  private final int @Nullable [] rows;
  private final int[] idleRows;
  private final PointSet input;
  private final Scaling scaling;
  private final KernelSpec.Units units;
  private final PointSet points;
  private final double largestWeight;
  private final KernelSpec kernel;
  private final List<String> notes;
  private final List<String> warnings;

  /** The kernel matrix where it is given, and {@link #points} are indices of its rows. */
  private final @Nullable GivenMatrix matrix;

  /**
   * The dispatcher whitens points and checks a given matrix, so this is not called from within a
   * job.
   */
  public TrainingSet(Dispatcher dispatcher, WeightedPoints given, KernelSpec kernel) {
    notes = new ArrayList<>();
    units = kernel.units();
    int size = given.set().size();
    if (size == 0) {
      throw new IllegalArgumentException("there are no points");
    }
    matrix = matrixOf(given, kernel);
    all = matrix == null ? kernel.prepare(given.set()) : GivenMatrix.indices(size);
    PointSet active;
    double[] weights = given.weights();
    if (weights == null) {
      rows = null;
      idleRows = new int[0];
      active = all;
      largestWeight = 1.0 / size;
    } else {
      double largest = Arrays.stream(weights).max().orElseThrow();
      if (largest == 0) {
        throw new IllegalArgumentException("every weight is 0");
      }
      PointSet weighted =
          all.withAmplitudes(
              Arrays.stream(weights).map(w -> Math.sqrt(w) / Math.sqrt(largest)).toArray());
      idleRows = IntStream.range(0, size).filter(i -> weights[i] == 0).toArray();
      rows =
          idleRows.length == 0
              ? null
              : IntStream.range(0, size).filter(i -> weights[i] > 0).toArray();
      active = rows == null ? weighted : weighted.select(rows);
      largestWeight = largest;
      double total = Arrays.stream(weights).sum();
      if (total < 0.5 || total > 2) {
        notes.add(
            String.format(
                Locale.ROOT,
                "the weights are used as given and add up to %1$.6g, so lambda acts as lambda / %1$.6g would without weights",
                total));
      }
    }
    boolean open = kernel.lengthScales().length == 0 && kernel.isStationary();
    boolean learns = open || units != KernelSpec.Units.OWN;
    List<Integer> rounded = learns || kernel.hasIntercept() ? roundedColumns(active) : List.of();
    if (!rounded.isEmpty()) {
      notes.add("constant up to rounding: " + Features.name(rounded));
    }
    input = learns ? withoutRounding(active, rounded) : active;
    scaling =
        switch (units) {
          case OWN -> ColumnScales.own(input.dimension());
          case STANDARD -> ColumnScales.of(input, false);
          case ROBUST -> ColumnScales.of(input, true);
          case WHITE -> dispatcher.run(Cost.ON_HOST, job -> SolverChoice.whitening(job, input));
        };
    points = scaling.place(input);
    this.kernel = kernel.isStationary() ? fixLengthScales(kernel, rounded) : kernel;
    warnings = matrix == null ? List.of() : SolverChoice.check(dispatcher, matrix);
  }

  private static @Nullable GivenMatrix matrixOf(WeightedPoints given, KernelSpec kernel) {
    GivenMatrix.Source blocks = given.blocks();
    if (blocks != null && !kernel.isPrecomputed()) {
      throw new IllegalArgumentException(
          "points that are given by their kernel matrix take the precomputed kernel, not "
              + kernel);
    }
    return kernel.isPrecomputed()
        ? new GivenMatrix(
            given.set().size(),
            blocks == null
                ? GivenMatrix.of(given.set())
                : (rows, columns, block) ->
                    Dispatcher.callBack(() -> blocks.fill(rows, columns, block)))
        : null;
  }

  private TrainingSet(TrainingSet other, KernelSpec kernel) {
    all = other.all;
    matrix = other.matrix;
    warnings = other.warnings;
    rows = other.rows;
    idleRows = other.idleRows;
    input = other.input;
    scaling = other.scaling;
    units = other.units;
    points = other.points;
    largestWeight = other.largestWeight;
    notes = new ArrayList<>(other.notes);
    this.kernel = kernel;
  }

  private static List<Integer> roundedColumns(PointSet given) {
    return IntStream.range(0, given.dimension())
        .filter(
            c -> {
              double[] x = given.column(c);
              return PointSet.isConstant(x) && Arrays.stream(x).anyMatch(value -> value != x[0]);
            })
        .boxed()
        .toList();
  }

  /** A scale that is learnt from a column's rounding errors would turn them into a feature. */
  private static PointSet withoutRounding(PointSet given, List<Integer> rounded) {
    double[][] columns = new double[given.dimension()][];
    Arrays.setAll(columns, given::column);
    for (int c : rounded) {
      columns[c] = new double[given.size()];
      Arrays.fill(columns[c], given.column(c)[0]);
    }
    return given.withColumns(columns);
  }

  /** The median distance, except along a column whose rounding would show at that length scale. */
  private double[] clearOfRounding(double median, List<Integer> rounded) {
    double[] scales = new double[points.dimension()];
    Arrays.fill(scales, median);
    for (int c : rounded) {
      scales[c] = Math.max(median, ColumnScales.unitBeyondRounding(points.column(c)[0]));
    }
    return Arrays.stream(scales).allMatch(l -> l == median) ? new double[] {median} : scales;
  }

  /** The same kernel with its length scales fixed in the units of {@link #points}. */
  private KernelSpec fixLengthScales(KernelSpec given, List<Integer> rounded) {
    double[] sizes = scaling.units();
    double[] scales = given.lengthScales();
    if (scales.length == 0) {
      MedianDistance median = MedianDistance.of(points, sizes);
      scales =
          units == KernelSpec.Units.OWN
              ? clearOfRounding(median.value(), rounded)
              : new double[] {median.value()};
      notes.add(
          describe(scales)
              + ", the median distance"
              + (median.exact() ? "" : " of " + MedianDistance.SAMPLED_PAIRS + " random pairs"));
    }
    KernelSpec counted = given.withLengthScales(scales);
    if (units == KernelSpec.Units.OWN || units == KernelSpec.Units.WHITE) {
      return counted;
    }
    double[] each = counted.scalesFor(sizes.length);
    Arrays.setAll(each, c -> each[c] * sizes[c]);
    return given.withLengthScales(each);
  }

  /**
   * The same set with one length scale for each coordinate of {@link #points}, and a note of them.
   */
  public TrainingSet withLengthScales(double[] scales) {
    TrainingSet other = new TrainingSet(this, kernel.withLengthScales(scales));
    double[] counted = scaling.units();
    Arrays.setAll(counted, c -> scales[c] / counted[c]);
    other.notes.add(describe(counted));
    return other;
  }

  /** Length scales in the units in which the user would give them. */
  private String describe(double[] scales) {
    return KernelSpec.describe(scales)
        + (units == KernelSpec.Units.OWN ? "" : " standard deviations");
  }

  public Problem problem(double lambda) {
    return new Problem(
        points,
        matrix == null ? kernel.function(points.dimension()) : matrix,
        ridge(lambda),
        lambda);
  }

  /** The same with 1 all along the diagonal, which only a given matrix may lack. */
  public Problem correlations(double lambda) {
    return matrix == null
        ? problem(lambda)
        : new Problem(points, matrix.correlation(), ridge(lambda, 1), lambda);
  }

  /** The mu that goes with the amplitudes and a kernel scaled to k(0) = 1. */
  public double ridge(double lambda) {
    return ridge(lambda, matrix == null ? kernel.variance() : matrix.unit());
  }

  private double ridge(double lambda, double variance) {
    Lambda.check(lambda);
    double mu = lambda / largestWeight / variance;
    if (!(mu >= 1e-300 && mu <= 1e300)) {
      throw new IllegalArgumentException(
          "lambda = "
              + lambda
              + " is out of range: divided by the largest weight, which is 1/n in a sample, it must lie from 1e-300 to 1e300");
    }
    return mu;
  }

  /** The points of positive weight, in the user's coordinates. */
  public PointSet input() {
    return input;
  }

  /** What turns the user's coordinates into those of {@link #points}. Every query needs it. */
  public Scaling scaling() {
    return scaling;
  }

  /** The points of positive weight, as solvers see them. */
  public PointSet points() {
    return points;
  }

  /** The points of weight 0. */
  public PointSet idlePoints() {
    return scaling.place(all.select(idleRows));
  }

  /** The same, as a fitted function takes them. */
  PointSet idleQueries() {
    return matrix == null ? idlePoints() : matrix.rowsAt(idlePoints());
  }

  /** The user's index of one of {@link #points}. */
  int row(int index) {
    return rows == null ? index : rows[index];
  }

  /** The kernel that gives the same results on the user's points, with its length scales fixed. */
  public KernelSpec usedKernel() {
    return placement().usedKernel();
  }

  public Placement placement() {
    return matrix == null
        ? new Placement(points.dimension(), scaling, kernel)
        : new Placement(matrix.order(), ColumnScales.own(matrix.order()), kernel);
  }

  /** The kernel on {@link #points}. */
  public KernelSpec kernel() {
    return kernel;
  }

  /** The choices made here. */
  public List<String> notes() {
    return notes;
  }

  /** A job's report, with the choices made here. */
  public JobReport report(Job job) {
    return report(job.report());
  }

  JobReport report(JobReport solved) {
    return solved.with(notes, warnings);
  }

  /** Of one value for each of the user's rows, those of positive weight. */
  double[] gather(double[] values) {
    return rows == null ? values : PointSet.gather(values, rows);
  }

  /** Of one value for each of the user's rows, those of weight 0. */
  double[] gatherIdle(double[] values) {
    return PointSet.gather(values, idleRows);
  }

  /** One value for each of the user's rows, with 0 for those of weight 0. */
  double[] spread(double[] values) {
    return spread(values, new double[idleRows.length]);
  }

  /** One value for each of the user's rows, from those of positive weight and the others. */
  public double[] spread(double[] values, double[] idle) {
    if (rows == null) {
      return values;
    }
    double[] both = new double[all.size()];
    PointSet.scatter(values, rows, both);
    PointSet.scatter(idle, idleRows, both);
    return both;
  }
}
