package dev.leverage.kit;

import dev.leverage.Engine;
import dev.leverage.Points;
import dev.leverage.Scores;
import dev.leverage.testing.Cases;
import dev.leverage.testing.TestBackend;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * {@code Batches FOLDER}: times many small problems in one call, and leaves them in the folder for
 * PyTorch.
 */
public final class Batches {
  static final int COUNT = 4096;

  private Batches() {}

  public static void main(String[] arguments) throws IOException {
    int count = Step.QUICK ? 64 : COUNT;
    try (Engine engine = TestBackend.engine()) {
      for (int n : List.of(64, 256)) {
        List<double[][]> rows =
            IntStream.range(0, count)
                .mapToObj(seed -> Cases.normal(n, Step.DIMENSION, seed))
                .toList();
        List<Points> problems = rows.stream().map(Points::of).toList();
        double end = Step.secondsLeft() - (Step.QUICK ? 0 : 2);
        double best = Double.POSITIVE_INFINITY;
        List<Scores> scores;
        do {
          long start = System.nanoTime();
          scores = engine.scores(problems, Step.KERNEL, Step.LAMBDA);
          best = Math.min(best, (System.nanoTime() - start) / 1e9);
        } while (Step.secondsLeft() > end);
        Operations.compare(
            engine.scores(problems.get(count - 1), Step.KERNEL, Step.LAMBDA).values(),
            scores.get(count - 1).values());
        Step.say(
            "%d problems of %3d points: %8.4f s, %9.0f a second", count, n, best, count / best);
        Step.figure("whole." + count + "x" + n, best);
        Torch.save(Path.of(arguments[0], "batch-" + n), rows, scores);
      }
    }
  }
}
