package dev.leverage;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.leverage.testing.Cases;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Models answer from many threads, and small queries do not wait for another caller's job. */
class ServingTest {
  private static final double[][] X = Cases.normal(1500, 3, 1);
  private static final Points ONE = Points.of(new double[][] {{0.3, -1, 2.5}});

  private final Engine engine = Engine.open();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Model> models = new ArrayList<>();

  @BeforeEach
  void load(@TempDir Path folder) {
    double[][] few = Arrays.copyOf(X, 200);
    Kernel kernel = Kernel.matern(1.5, 2);
    Method method = Method.approximate(96).withAccuracy(0.2);
    for (Model model :
        List.of(
            engine.regress(Points.of(few), SavedModelTest.targets(few), kernel, 1e-3),
            engine.regress(
                Points.of(X),
                SavedModelTest.targets(X),
                kernel,
                1e-3,
                Regression.Options.defaults().withMethod(method)),
            engine.fit(Points.of(few), kernel, 1e-3),
            engine.fitOutliers(Points.of(X), kernel, 1e-3, method),
            engine.fitFeatures(Points.of(few), kernel, 20, 0))) {
      model.save(folder.resolve("model.zip"));
      models.add(engine.load(folder.resolve("model.zip"), Model.class));
    }
  }

  @AfterEach
  void close() {
    threads.shutdownNow();
    engine.close();
  }

  @Test
  void oneRowIsAnsweredWhileALongQueryHoldsTheEngine() throws Exception {
    List<double[]> expected =
        models.stream().map(model -> SavedModelTest.answers(model, ONE)).toList();
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    engine.setProgressListener(
        (stage, fraction) -> {
          started.complete(true);
          released.join();
        });
    Future<double[]> slow =
        threads.submit(() -> SavedModelTest.answers(models.get(1), Points.of(X)));
    try {
      started.join();
      for (int k = 0; k < models.size(); k++) {
        Model model = models.get(k);
        // The limit only ends a test that would hang.
        assertArrayEquals(
            expected.get(k),
            threads.submit(() -> SavedModelTest.answers(model, ONE)).get(2, TimeUnit.MINUTES));
      }
      assertFalse(slow.isDone());
    } finally {
      released.complete(true);
    }
    assertEquals(2 * X.length + 2, slow.get().length);
  }

  @Test
  void manyThreadsGetTheAnswersOfOne() throws Exception {
    List<Points> queries =
        IntStream.range(0, 24)
            .mapToObj(k -> Points.of(Cases.normal(k == 5 ? 70 : 1 + k % 3, 3, k)))
            .toList();
    for (Model model : models) {
      List<Future<double[]>> together =
          queries.stream()
              .map(at -> threads.submit(() -> SavedModelTest.answers(model, at)))
              .toList();
      for (int k = 0; k < queries.size(); k++) {
        assertArrayEquals(together.get(k).get(), SavedModelTest.answers(model, queries.get(k)));
      }
    }
  }

  @Test
  @Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aParallelStreamMayAsk() {
    Points some = Points.of(Cases.normal(20, 3, 2));
    for (Model model : models) {
      double[] expected = SavedModelTest.answers(model, some);
      IntStream.range(0, 8)
          .parallel()
          .forEach(k -> assertArrayEquals(expected, SavedModelTest.answers(model, some)));
    }
  }

  @Test
  void closingWaitsForTheQueriesThatRun() throws Exception {
    Fit fit = (Fit) models.get(2);
    double[] expected = fit.leverage(ONE).values();
    CountDownLatch running = new CountDownLatch(100);
    List<Future<IllegalStateException>> callers =
        IntStream.range(0, 4)
            .mapToObj(
                k ->
                    threads.submit(
                        () ->
                            assertThrows(
                                IllegalStateException.class,
                                () -> {
                                  while (true) {
                                    running.countDown();
                                    assertArrayEquals(expected, fit.leverage(ONE).values());
                                  }
                                })))
            .toList();
    running.await();
    fit.close();
    for (Future<IllegalStateException> caller : callers) {
      assertEquals("the fit is closed", caller.get().getMessage());
    }
  }
}
