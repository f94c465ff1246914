package dev.leverage.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Keeps a command from writing over another of its own files. */
final class DistinctFiles {
  private static final Set<String> LABELS = Set.of("FILE", "QUERIES", "MODEL");
  private static final Set<String> WRITTEN = Set.of("--output", "--save", "--plot");

  private DistinctFiles() {}

  /** Only a table of results may take the place of a table that was read. */
  static void check(List<ArgSpec> given) {
    List<ArgSpec> files =
        given.stream().filter(arg -> LABELS.contains(arg.paramLabel())).distinct().toList();
    for (ArgSpec written : files) {
      for (ArgSpec other : files) {
        boolean table = !WRITTEN.contains(name(other)) && !other.paramLabel().equals("MODEL");
        if (WRITTEN.contains(name(written))
            && !other.equals(written)
            && !(table && name(written).equals("--output"))
            && same(written.stringValues().get(0), other.stringValues().get(0))) {
          throw new IllegalArgumentException(
              name(written) + " names the same file as " + name(other) + ", which would be lost");
        }
      }
    }
  }

  private static String name(ArgSpec arg) {
    return arg instanceof OptionSpec option ? option.longestName() : arg.paramLabel();
  }

  private static boolean same(String one, String other) {
    try {
      return !one.equals("-")
          && Files.isSameFile(
              Path.of(one).toAbsolutePath().normalize(),
              Path.of(other).toAbsolutePath().normalize());
    } catch (IOException | InvalidPathException e) {
      return false; // they differ in name, and one is not there
    }
  }
}
