package dev.leverage.cli;

import dev.leverage.Engine;
import dev.leverage.Fit;
import dev.leverage.Kernel;
import dev.leverage.Method;
import dev.leverage.Points;
import dev.leverage.Provenance;
import dev.leverage.cli.io.Column;
import dev.leverage.cli.io.Output;
import dev.leverage.cli.io.Table;
import dev.leverage.cli.io.TableOptions;
import dev.leverage.internal.store.SafeText;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that reads a table of points and writes a table of results. */
abstract class TableCommand extends Subcommand {
  /** The fixed defaults. */
  static final double NU = 1.5;

  static final double LAMBDA = 1e-3;

  static final String FILE_HELP =
      "A table as text, Parquet, NumPy, LIBSVM or ARFF, or - for standard input.";

  @Parameters(index = "0", paramLabel = "FILE", description = FILE_HELP)
  private String file = "-";

  @Option(
      names = "--standardize",
      order = 103,
      description = "Measure each column in its standard deviations.")
  boolean standardize;

  @Option(
      names = "--whiten",
      order = 103,
      description = "Measure distances by the columns' full covariance, for correlated ones.")
  boolean whiten;

  @Option(
      names = "--normalize",
      order = 103,
      description = "Scale each row to length 1 first, as suits embeddings.")
  private boolean normalize;

  @Option(
      names = "--weights",
      order = 104,
      paramLabel = "COLUMN",
      description = "Weights, used as given. Default: 1/n each.")
  private @Nullable String weights;

  @Option(
      names = "--seed",
      order = 210,
      paramLabel = "N",
      description = "The seed of random choices. Default: 0.")
  long seed;

  @Mixin final KernelOptions kernelOptions = new KernelOptions();
  @Mixin final EngineOptions engineOptions = new EngineOptions();
  @Mixin final TableOptions tableOptions = new TableOptions();
  @Mixin private final OutputOption outputOption = new OutputOption();

  private int weightColumn;
  private List<String> featureNames = List.of();

  /** The columns that --keep copies, at the rows of the output. */
  private List<Column> kept = List.of();

  @Override
  final void run() {
    CompletableFuture<?> loading = engineOptions.loadAhead();
    try {
      Output output = outputOption.open(tableOptions);
      List<Column> results = results();
      output.write(Output.joined(results, kept, Report::line));
    } finally {
      loading.join(); // the process must not end while native libraries are being unpacked
    }
  }

  /** Computes the columns. The output is known to be writable. */
  abstract List<Column> results();

  /** The file of queries, whose rows are output in place of the input's. */
  @Nullable String at() {
    return null;
  }

  /** The kernel that the options name. */
  final Kernel kernel(double usualNu, boolean intercept) {
    Kernel plain = kernelOptions.kernel(usualNu, intercept);
    Kernel kernel = normalize ? plain.normalized() : plain;
    // Whitening standardises too.
    return whiten ? kernel.whitened() : standardize ? kernel.standardized() : kernel;
  }

  /**
   * For a fit that would choose an open length scale itself: the cheapest plain fit supplies the
   * median, where that was asked for.
   */
  final Kernel withMedian(Engine engine, Points points, Kernel kernel) {
    if (!kernelOptions.asksForMedian()) {
      return kernel;
    }
    try (Fit fit = engine.fit(points, kernel, 1, Method.approximate(1))) {
      fit.provenance().notes().stream()
          .filter(note -> note.startsWith("length scale"))
          .forEach(Report::line);
      return fit.kernel();
    }
  }

  /** The given λ or the default, checked before a large file is read. */
  final double lambda(@Nullable Double given) {
    boolean linear = kernelOptions.isLinear();
    double lambda = given != null ? given : linear ? 0 : LAMBDA;
    if (!(lambda < Double.POSITIVE_INFINITY && (lambda > 0 || (linear && lambda == 0)))) {
      throw new IllegalArgumentException(
          "--lambda must be "
              + (linear ? "0 or positive" : "positive")
              + " and finite, not "
              + lambda);
    }
    return lambda;
  }

  /** Reads the input. The named columns are its first extra ones. */
  final Table read(String... extras) {
    List<String> columns = new ArrayList<>(List.of(extras));
    if (weights != null) {
      columns.add(weights);
    }
    weightColumn = extras.length;
    Table table = tableOptions.read(file, columns, at() == null, Report::line);
    kept = table.kept();
    featureNames = table.featureNames();
    if (kernelOptions.isPrecomputed() && table.rows() < featureNames.size()) {
      throw new IllegalArgumentException(
          "%s: a precomputed kernel matrix must be square, but this one has %d rows and %d columns. Give --exclude for each column that is no part of it, or whose row was dropped"
              .formatted(SafeText.path(file), table.rows(), featureNames.size()));
    }
    return withDirections(table, file);
  }

  /** The library would refuse a row of zeros too, but knows neither files nor dropped rows. */
  private Table withDirections(Table table, String name) {
    double[][] columns = table.features();
    for (int i = 0; normalize && i < table.rows(); i++) {
      int c = 0;
      while (c < columns.length && columns[c][i] == 0) {
        c++;
      }
      if (c == columns.length) {
        throw new IllegalArgumentException(
            "%s: row %d is all zeros, so --normalize cannot scale it to length 1"
                .formatted(SafeText.path(name), table.rowNumber(i)));
      }
    }
    return table;
  }

  /**
   * Reports on a result.
   *
   * @param asked the kernel as the options give it, so that its length scales can be typed back
   */
  final void report(Provenance provenance, Kernel asked, String lambda) {
    Report.summary(provenance, asked + lambda, featureNames);
  }

  final void report(Provenance provenance, Kernel asked, double lambda) {
    report(provenance, asked, "; lambda " + lambda);
  }

  /** The input's points, with their weights. */
  final Points points(Table table) {
    Points points = Points.wrapColumns(table.features());
    if (weights == null) {
      return points;
    }
    double[] values = table.extra(weightColumn);
    for (int i = 0; i < values.length; i++) {
      if (values[i] < 0) { // the library would not count dropped rows
        throw new IllegalArgumentException(
            "row " + table.rowNumber(i) + " has the negative weight " + values[i]);
      }
    }
    return points.withWeights(values);
  }

  /** The table of queries, which is the input itself where no file is named. */
  final Table queries(Table training) {
    String at = at();
    Table queries =
        at == null
            ? training
            : withDirections(tableOptions.readQueries(at, training, Report::line), at);
    kept = queries.kept();
    return queries;
  }

  /** The points of a further file, such as one of landmarks. */
  final Points pointsOf(String other, Table training) {
    return Answers.points(
        withDirections(tableOptions.readPoints(other, training, Report::line), other));
  }

  /** The column "row" of an output that has only these rows. The kept columns follow suit. */
  final Column chosenRows(Table table, int[] chosen) {
    kept = table.kept().stream().map(column -> column.at(chosen)).toList();
    return Column.integers("row", chosen.length, k -> table.rowNumber(chosen[k]));
  }

  /** The column "row". */
  static Column rows(Table table) {
    return Column.integers("row", table.rows(), table::rowNumber);
  }
}
