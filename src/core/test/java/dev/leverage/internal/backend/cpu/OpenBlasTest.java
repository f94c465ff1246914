package dev.leverage.internal.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.BackendKind;
import dev.leverage.Engine;
import dev.leverage.Kernel;
import dev.leverage.Points;
import dev.leverage.testing.Cases;
import dev.leverage.testing.Fork;
import dev.leverage.testing.Needs;
import dev.leverage.testing.SecondLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** OpenBLAS in a process that it shares with others. */
public class OpenBlasTest {
  private static final Path MAPS = Path.of("/proc/self/maps");

  public static void main(String[] arguments) throws IOException {
    try (Engine engine = Engine.open(BackendKind.CPU)) {
      Cases.checkChain(engine, 40);
      assertEquals(0.9, engine.scores(Cases.T, Kernel.linear(), 0).get(2), 1e-14);
    }
    List<String> copies =
        Files.readAllLines(MAPS).stream()
            .filter(line -> line.contains("/libopenblas"))
            .map(line -> line.substring(line.indexOf('/')))
            .distinct()
            .toList();
    assertEquals(1, copies.size(), copies::toString);
  }

  @Test
  void oneCopyLoadsEvenPastJavaCppsCapOnTheProcess() {
    Needs.that(Files.exists(MAPS), "Linux");
    Fork.run(List.of("-Dorg.bytedeco.javacpp.maxPhysicalBytes=1m"), Map.of(), OpenBlasTest.class)
        .succeeded();
  }

  @Test
  void aSecondClassLoaderHasItToo() {
    Fork.run(List.of(), Map.of(), SecondLoader.class, "CPU").succeeded();
  }

  @Test
  void itsOwnLimitOnThreadsIsReported() {
    assertTrue(new CpuBackend(96).device().endsWith("on 64 threads"));
  }

  @Test
  void anotherEngineChangesNoBit() {
    Points points = Points.of(Cases.normal(700, 3, 1));
    List<Points> batch = Collections.nCopies(40, Points.of(Cases.normal(100, 2, 2)));
    Kernel kernel = Kernel.matern(1.5, 1);
    try (Engine first = Engine.open(BackendKind.CPU);
        Engine second = Engine.open(BackendKind.CPU)) {
      double[] alone = first.scores(points, kernel, 1e-5).values();
      double[] member = second.scores(batch, kernel, 1e-5).get(7).values();
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Void> other =
          CompletableFuture.runAsync(
              () -> {
                while (!done.get()) {
                  assertArrayEquals(member, second.scores(batch, kernel, 1e-5).get(7).values());
                }
              },
              task -> new Thread(task).start());
      try {
        for (int k = 0; k < 8; k++) {
          assertArrayEquals(alone, first.scores(points, kernel, 1e-5).values());
        }
      } finally {
        done.set(true);
        other.join();
      }
    }
  }
}
