package dev.leverage.benchmarks;

import dev.leverage.Kernel;
import dev.leverage.Method;
import dev.leverage.Points;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Matérn 3/2 scores, from points on the host to scores on the host. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup first
public class ScoresBenchmark extends OnEngine {
  @Param("4000")
  public int n;

  @Param("8")
  public int d;

  @Param("2")
  public double scale;

  private Points points;
  private Kernel kernel;

  @Override
  void prepare() {
    points = Points.of(normal(n, d));
    kernel = Kernel.matern(NU, scale);
  }

  @Benchmark
  public void exact() {
    result = engine.scores(points, kernel, LAMBDA).values();
  }

  @Benchmark
  public void mixed() {
    result = engine.scores(points, kernel, LAMBDA, Method.exact().withMixedPrecision()).values();
  }

  @Benchmark
  public void approximate() {
    result = engine.scores(points, kernel, LAMBDA, Method.approximate()).values();
  }
}
