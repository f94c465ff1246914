package dev.leverage.cli;

import dev.leverage.cli.io.Output;
import dev.leverage.cli.io.TableOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a table of results goes. */
final class OutputOption {
  @Option(
      names = {"-o", "--output"},
      order = 90,
      paramLabel = "FILE",
      description = "Write here, as CSV, or as .parquet, .npy or .gz if the name says so.")
  private @Nullable String file;

  /** Refuses a file that cannot be written, so call it before the work. */
  Output open() {
    return Output.to(file);
  }

  /** The same, for results beside which these options may keep columns. */
  Output open(TableOptions input) {
    Output output = open();
    if (input.keepsColumns()) {
      output.checkTakesText();
    }
    return output;
  }
}
