package dev.leverage.cli;

import dev.leverage.Method;
import dev.leverage.Regression;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The settings of a regression. */
final class RidgeOptions {
  @Option(
      names = "--method",
      order = 200,
      paramLabel = "NAME",
      description = "exact, approximate or auto. Default: exact, and auto with --auto.")
  MethodOptions.@Nullable Name name;

  @Mixin final AccuracyOption accuracy = new AccuracyOption();

  @Option(
      names = "--landmarks",
      order = 202,
      paramLabel = "M",
      description = "Keep the regression within the span of M rows drawn by leverage.")
  @Nullable Integer landmarks;

  @Option(
      names = "--intercept",
      order = 106,
      description = "Fit a constant term, which is not penalised.")
  boolean intercept;

  /** The method, landmarks aside, which is {@code usual} unless the options say more. */
  Method method(Method usual, KernelOptions kernel, long seed) {
    MethodOptions.check(name, landmarks != null, kernel);
    return accuracy.method(name, usual, kernel).withSeed(seed);
  }

  Regression.Options options(Method usual, KernelOptions kernel, long seed) {
    accuracy.refuseWith(landmarks != null, "--landmarks in a regression");
    Regression.Options options =
        Regression.Options.defaults().withMethod(method(usual, kernel, seed));
    options = intercept ? options.withIntercept() : options;
    return landmarks == null ? options : options.withLandmarks(landmarks, seed);
  }
}
