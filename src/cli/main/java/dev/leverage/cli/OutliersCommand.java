package dev.leverage.cli;

import dev.leverage.Kernel;
import dev.leverage.Method;
import dev.leverage.Outliers;
import dev.leverage.Points;
import dev.leverage.cli.io.Column;
import dev.leverage.cli.io.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Ranks rows from the most outlying, and flags the outliers. It standardises robustly, uses the Laplace kernel, and is exact up to 6,000 rows.",
    footer = "  leverage outliers table.csv --exclude id")
final class OutliersCommand extends TableCommand {
  private static final double USUAL_LAMBDA = 0.01;

  @Option(
      names = "--at",
      order = 1,
      paramLabel = "QUERIES",
      description = "Score these rows against FILE, which is taken as clean, with p-values.")
  private @Nullable String at;

  @Option(
      names = "--no-standardize",
      order = 103,
      description = "Keep the columns in their own units.")
  private boolean ownUnits;

  @Option(
      names = "--lambda",
      order = 105,
      paramLabel = "LAMBDA",
      description = "The regularisation. Default: 0.01.")
  private @Nullable Double lambda;

  @Mixin private final MethodOptions methodOptions = new MethodOptions();

  @Override
  List<Column> results() {
    Kernel given = kernel(0.5, false);
    if (ownUnits && (standardize || whiten)) {
      throw new IllegalArgumentException(
          "give " + (whiten ? "--whiten" : "--standardize") + " or --no-standardize, not both");
    }
    Kernel kernel =
        ownUnits
                || standardize
                || whiten
                || kernelOptions.isPolynomial()
                || kernelOptions.isLinear()
            ? given
            : given.robustlyStandardized();
    double chosen = lambda(lambda == null ? USUAL_LAMBDA : lambda);
    Table table = read();
    Table queries = queries(at, table);
    Method method = methodOptions.method(Method.automatic(), this, table);
    Outliers outliers =
        engineOptions.compute(
            engine ->
                at == null
                    ? engine.outliers(points(table), kernel, chosen, method)
                    : engine.outliers(
                        points(table),
                        Points.wrapColumns(queries.features()),
                        kernel,
                        chosen,
                        method));
    report(outliers.provenance(), kernel, chosen);
    int[] ranks = outliers.ranks();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                rows(queries),
                Column.of("score", outliers.scores()),
                Column.integers("rank", ranks.length, i -> ranks[i]),
                Column.of("outlier", outliers.flags())));
    if (at != null) {
      columns.add(Column.of("p_value", outliers.pValues()));
    }
    return columns;
  }
}
