package dev.leverage.kit;

import dev.leverage.Scores;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A Python that has PyTorch, and the folder of its packages. */
record Torch(String python, String site) {
  /** Importing PyTorch takes seconds, and finding it does not. */
  private static final String WHERE =
      "import importlib.util as u, pathlib; print(pathlib.Path(u.find_spec('torch').origin).parents[1])";

  /** Tries the given Python, or where that is null the usual ones. */
  static Optional<Torch> find(@Nullable String given, Path scratch) throws InterruptedException {
    if (given != null) {
      return Optional.of(
          ask(given, scratch)
              .orElseThrow(
                  () -> new IllegalArgumentException(given + " is not a Python with PyTorch")));
    }
    for (String python :
        List.of("python3", "python", "/opt/conda/bin/python", "/opt/venv/bin/python")) {
      Optional<Torch> torch = ask(python, scratch);
      if (torch.isPresent()) {
        return torch;
      }
    }
    return Optional.empty();
  }

  private static Optional<Torch> ask(String python, Path scratch) throws InterruptedException {
    Path answer = scratch.resolve("site");
    try {
      Process process =
          new ProcessBuilder(python, "-c", WHERE)
              .redirectOutput(answer.toFile())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      boolean found = process.waitFor(10, TimeUnit.SECONDS) && process.exitValue() == 0;
      process.destroyForcibly();
      return found
          ? Optional.of(new Torch(python, Files.readString(answer).strip()))
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty(); // there is no such program
    }
  }

  /**
   * Writes problems of one size and our scores of them, in the layout that torch_peer.py describes.
   */
  static void save(Path file, List<double[][]> problems, List<Scores> scores) throws IOException {
    int n = problems.get(0).length;
    double[] head = {problems.size(), n, Step.DIMENSION, Step.LENGTH_SCALE, Step.LAMBDA};
    ByteBuffer bytes =
        ByteBuffer.allocate(
            Double.BYTES * (head.length + problems.size() * n * (Step.DIMENSION + 1)));
    var doubles = bytes.order(ByteOrder.nativeOrder()).asDoubleBuffer().put(head);
    problems.stream().flatMap(Arrays::stream).forEach(doubles::put);
    scores.forEach(each -> doubles.put(each.values()));
    Files.createDirectories(file.getParent());
    Files.write(file, bytes.array());
  }
}
