package dev.leverage.kit;

import static dev.leverage.kit.Step.KERNEL;
import static dev.leverage.kit.Step.LAMBDA;

import dev.leverage.BackendKind;
import dev.leverage.DeviceStatus;
import dev.leverage.Engine;
import dev.leverage.Fit;
import dev.leverage.Method;
import dev.leverage.Points;
import dev.leverage.Scores;
import dev.leverage.testing.Cases;
import dev.leverage.testing.TestBackend;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Times the work that divides on one device and on all, and checks that the answers agree. */
public final class SeveralDevices {
  private SeveralDevices() {}

  public static void main(String[] arguments) {
    BackendKind kind = TestBackend.provider().kind();
    int[] devices =
        TestBackend.provider().devices().stream()
            .filter(DeviceStatus::usable)
            .mapToInt(DeviceStatus::index)
            .toArray();
    if (devices.length < 2) {
      Step.say("not measured: this host has one usable device of this back end");
      return;
    }
    int scale = Step.QUICK ? 1 : 1024;
    Points rows = Points.of(Cases.normal(4096 * scale, 3, 0));
    Points fitted = Points.of(Cases.normal(Step.QUICK ? 256 : 4096, 3, 1));
    Points queries = Points.of(Cases.normal(1024 * scale, 3, 2));
    List<Points> batch =
        IntStream.range(0, 4 * scale)
            .mapToObj(seed -> Points.of(Cases.normal(256, 3, seed)))
            .toList();
    try (Engine one = Engine.open(kind, devices[0]);
        Engine all = Engine.open(kind, devices)) {
      Step.say("%-42s %9s %9s %7s", "seconds", "1 device", devices.length + " devices", "speed");
      compare(
          "approximate scores of " + rows.size() + " rows",
          one,
          all,
          engine -> engine.scores(rows, KERNEL, 1e-2, Method.approximate(512)).values());
      compare(
          batch.size() + " problems of 256 points",
          one,
          all,
          engine ->
              engine.scores(batch, KERNEL, LAMBDA).stream()
                  .mapToDouble(Scores::effectiveDimension)
                  .toArray());
      compare(
          queries.size() + " queries to an exact fit",
          one,
          all,
          engine -> {
            try (Fit fit = engine.fit(fitted, KERNEL, LAMBDA)) {
              return fit.leverage(queries).values();
            }
          });
    }
  }

  private static void compare(String name, Engine one, Engine all, Function<Engine, double[]> job) {
    Operations.compare(job.apply(one), job.apply(all)); // also warms up
    double[][] values = new double[2][];
    double alone = Step.seconds(() -> values[0] = job.apply(one));
    double shared = Step.seconds(() -> values[1] = job.apply(all));
    Operations.compare(values[0], values[1]);
    Step.say("%-42s %9.3f %9.3f %7.2f", name, alone, shared, alone / shared);
  }
}
