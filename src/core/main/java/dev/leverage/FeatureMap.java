package dev.leverage;

import dev.leverage.internal.task.NystroemFeatures;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Nyström features: one number for each landmark, such that the inner product of two points'
 * features approximates their kernel value. The first k features are those of the first k
 * landmarks.
 */
public final class FeatureMap implements Model {
  private final NystroemFeatures map;

  FeatureMap(NystroemFeatures map) {
    this.map = map;
  }

  /**
   * Computes features.
   *
   * @param queries any number of points
   * @return one row for each, with one value for each landmark
   */
  public double[][] features(Points queries) {
    return map.of(queries.asQueries(map.placement().dimension()));
  }

  /** {@return the indices of the fitted points that are landmarks, in order of choice} */
  public int[] landmarks() {
    return map.rows().clone();
  }

  @Override
  public void save(Path file, List<String> columns, Map<String, String> attributes) {
    map.save(file, columns, attributes);
  }

  @Override
  public Kernel kernel() {
    return new Kernel(map.placement().usedKernel());
  }

  @Override
  public Provenance provenance() {
    return new Provenance(map.report());
  }

  @Override
  public void close() {
    map.close();
  }
}
