package dev.leverage.cli;

import dev.leverage.cli.plot.Panel;
import dev.leverage.cli.plot.PictureFile;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command's picture goes. */
final class PlotOption {
  @Option(
      names = "--plot",
      order = 92,
      paramLabel = "FILE",
      description = "Also draw the results, as PNG.")
  private @Nullable Path path;

  private @Nullable PictureFile file;

  boolean isGiven() {
    return path != null;
  }

  /** Refuses a picture that cannot be written, so call it before the work. */
  void check() {
    file = path == null ? null : new PictureFile(path);
  }

  void draw(Supplier<List<Panel>> panels) {
    if (file != null) {
      file.write(panels.get());
    }
  }
}
