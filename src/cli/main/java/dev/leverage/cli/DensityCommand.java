package dev.leverage.cli;

import dev.leverage.Densities;
import dev.leverage.Engine;
import dev.leverage.Fit;
import dev.leverage.Kernel;
import dev.leverage.Method;
import dev.leverage.Points;
import dev.leverage.cli.io.Column;
import dev.leverage.cli.io.Table;
import dev.leverage.cli.plot.DensityPicture;
import dev.leverage.cli.plot.Panel;
import dev.leverage.cli.plot.PictureFile;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "The density and the support, from the Christoffel function. It chooses lambda and the length scales from the data, unless they are given.",
    footer = "  leverage density points.csv --at grid.csv --plot density.png")
final class DensityCommand extends FitCommand {

  @Option(
      names = "--plot",
      order = 2,
      paramLabel = "FILE",
      description = "Also draw the density of one or two features, as PNG.")
  private @Nullable Path plot;

  @Option(
      names = "--lambda",
      order = 105,
      paramLabel = "LAMBDA",
      description = "The regularisation. Default: chosen from the data.")
  private @Nullable Double lambda;

  private record Result(double lambda, Densities densities, List<Panel> panels) {}

  @Override
  List<Column> results() {
    Kernel kernel = kernel(NU, false);
    OptionalDouble given =
        lambda == null ? OptionalDouble.empty() : OptionalDouble.of(lambda(lambda));
    PictureFile file = plot == null ? null : new PictureFile(plot);
    Table table = read();
    Table queries = queries(table);
    DensityPicture picture =
        file == null
            ? null
            : new DensityPicture(table.featureNames(), table.features(), queries.features());
    Method method = method(table);
    Points points = points(table);
    Result result =
        engineOptions.compute(
            engine -> {
              try (Fit fit =
                  engine.fitDensity(points, withMedian(engine, points, kernel), given, method)) {
                Densities densities = fit.density(Points.wrapColumns(queries.features()));
                return new Result(fit.lambda(), densities, draw(fit, picture));
              }
            });
    report(result.densities.provenance(), kernel, result.lambda);
    if (result.densities.provenance().notes().stream().anyMatch(n -> n.startsWith("whitened"))) {
      Report.line("To use these length scales again, give --whiten with them.");
    }
    if (file != null) {
      file.write(result.panels);
    }
    return List.of(
        rows(queries),
        Column.of("density", result.densities.values()),
        Column.of("log_density", result.densities.logValues()),
        Column.of("in_support", result.densities.inSupport()));
  }

  /** A density fit chooses an open length scale, so the cheapest plain fit supplies the median. */
  private Kernel withMedian(Engine engine, Points points, Kernel kernel) {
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

  private static List<Panel> draw(Fit fit, @Nullable DensityPicture picture) {
    if (picture == null) {
      return List.of();
    }
    Densities densities = fit.density(Points.wrapColumns(picture.grid()));
    return List.of(picture.draw(densities.values(), densities.inSupport()));
  }
}
