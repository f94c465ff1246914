package dev.leverage.cli;

import dev.leverage.cli.io.Output;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a table of results goes. */
final class OutputOption {
  @Option(
      names = {"-o", "--output"},
      order = 90,
      paramLabel = "FILE",
      description = "Write CSV or .npy here, not to standard output.")
  private @Nullable String file;

  /** Refuses a file that cannot be written, so call it before the work. */
  Output open() {
    return Output.to(file);
  }
}
