package dev.leverage;

import dev.leverage.internal.task.outliers.FittedDetector;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An outlier detector that was fitted to clean points, and scores any number of new ones. */
public final class Detector implements Model {
  private final FittedDetector fit;

  Detector(FittedDetector fit) {
    this.fit = fit;
  }

  /**
   * Scores new points, as {@link Engine#outliers(Points, Points, Kernel, double, Method)} does.
   *
   * @param queries any number of points
   * @return their ranking, with p-values
   */
  public Outliers outliers(Points queries) {
    return new Outliers(fit.rank(queries.asQueries(fit.placement().dimension())));
  }

  /** {@return the regularisation λ that was used} */
  public double lambda() {
    return fit.lambda();
  }

  @Override
  public void save(Path file, List<String> columns, Map<String, String> attributes) {
    fit.save(file, columns, attributes);
  }

  @Override
  public Kernel kernel() {
    return new Kernel(fit.placement().usedKernel());
  }

  @Override
  public Provenance provenance() {
    return new Provenance(fit.report());
  }

  @Override
  public void close() {
    fit.close();
  }
}
