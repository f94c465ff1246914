package dev.leverage.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What every command has. */
@Command(sortOptions = false, abbreviateSynopsis = true, footerHeading = "%nExample:%n")
abstract class Subcommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 1001,
      description = "Show this help.")
  boolean help;

  @Option(names = "--verbose", order = 1000, description = "Show a stack trace with an error.")
  boolean verbose;

  /** Does the work. Bad input is an {@link IllegalArgumentException}. */
  abstract void run();
}
