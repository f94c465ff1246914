package dev.leverage.cli;

import dev.leverage.Kernel;
import dev.leverage.Points;
import dev.leverage.Regression;
import dev.leverage.cli.io.Column;
import dev.leverage.cli.io.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Kernel ridge regression, with leave-one-out residuals or predictions at new rows.",
    footer = "  leverage regress train.csv --target price --standardize --intercept --at new.csv")
final class RegressCommand extends TableCommand {
  @Option(
      names = "--target",
      order = 1,
      paramLabel = "COLUMN",
      required = true,
      description = "The column to predict.")
  private String target = "";

  @Option(
      names = "--at",
      order = 2,
      paramLabel = "QUERIES",
      description = "Predict at these rows, not at the input's.")
  private @Nullable String at;

  @Option(
      names = "--lambda",
      order = 105,
      paramLabel = "LAMBDA",
      description =
          "The regularisation, which tune can choose. Default: 0.001, and 0 for the linear kernel.")
  private @Nullable Double lambda;

  @Mixin private final RidgeOptions ridgeOptions = new RidgeOptions();

  private record Result(Regression regression, List<Column> columns) {}

  @Override
  List<Column> results() {
    Kernel kernel = kernel(NU, ridgeOptions.intercept);
    double chosen = lambda(lambda);
    Regression.Options all = ridgeOptions.options(kernelOptions, seed);
    Regression.Options options = at == null ? all : all.withoutLeaveOneOut();
    Table table = read(target);
    Table queries = queries(at, table);
    Result result =
        engineOptions.compute(
            engine -> {
              Regression fit =
                  engine.regress(points(table), table.extra(0), kernel, chosen, options);
              return new Result(
                  fit,
                  at == null
                      ? List.of(
                          rows(table),
                          Column.of("prediction", fit.fitted()),
                          Column.optional("loo_residual", fit.leaveOneOutResiduals()))
                      : List.of(
                          rows(queries),
                          Column.of(
                              "prediction", fit.predict(Points.wrapColumns(queries.features())))));
            });
    report(result.regression.provenance(), kernel, chosen);
    return result.columns;
  }
}
