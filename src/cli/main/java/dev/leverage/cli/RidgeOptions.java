package dev.leverage.cli;

import dev.leverage.Regression;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings of a regression. */
final class RidgeOptions {
  @Option(
      names = "--landmarks",
      order = 201,
      paramLabel = "M",
      description = "Use M landmarks drawn by leverage. Default: exact.")
  @Nullable Integer landmarks;

  @Option(
      names = "--intercept",
      order = 106,
      description = "Fit a constant term, which is not penalised.")
  boolean intercept;

  Regression.Options options(long seed) {
    Regression.Options options = Regression.Options.defaults();
    options = intercept ? options.withIntercept() : options;
    return landmarks == null ? options : options.withLandmarks(landmarks, seed);
  }
}
