package dev.leverage.internal.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.leverage.testing.Fork;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class BlasThreadsTest {
  public static void main(String[] arguments) {
    System.out.print(new CpuProvider().openDefault().lanes());
  }

  @ParameterizedTest
  @CsvSource({"'', '', 3", "2, 1, 2"})
  void everyCoreIsUsedUnlessTheEnvironmentAsksForFewer(String blas, String omp, String expected) {
    Fork fork =
        Fork.run(
            List.of("-XX:ActiveProcessorCount=3"),
            Map.of("OPENBLAS_NUM_THREADS", blas, "OMP_NUM_THREADS", omp),
            BlasThreadsTest.class);
    assertEquals(expected, fork.succeeded().out());
  }
}
