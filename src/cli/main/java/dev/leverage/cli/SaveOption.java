package dev.leverage.cli;

import dev.leverage.Model;
import dev.leverage.cli.io.Layout;
import dev.leverage.cli.io.ModelAttributes;
import dev.leverage.cli.io.Table;
import dev.leverage.internal.store.AtomicFile;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a model goes. */
final class SaveOption {
  @Option(
      names = "--save",
      order = 91,
      paramLabel = "MODEL",
      description = "Also save the model here, for the command apply.")
  private @Nullable Path file;

  boolean isGiven() {
    return file != null;
  }

  /** Refuses a file that cannot be written, so call it before the work. */
  void check() {
    if (file != null) {
      if (file.toString().equals("-")) {
        throw new IllegalArgumentException("--save takes the name of a file");
      }
      AtomicFile.check(file);
    }
  }

  /** Saves the model, if that was asked for, with the settings that {@link Answers} needs. */
  void save(Model model, Table training, Map<String, String> settings) {
    if (file != null) {
      model.save(file, Layout.names(training), ModelAttributes.toSave(training, settings));
    }
  }
}
