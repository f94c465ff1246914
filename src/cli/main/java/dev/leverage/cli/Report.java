package dev.leverage.cli;

import dev.leverage.Kernel;
import dev.leverage.Provenance;
import java.util.ArrayList;
import java.util.List;

/** What a command says on standard error. */
final class Report {
  private Report() {}

  static void line(String text) {
    System.err.println(text);
  }

  /** One line with the device, the settings and each automatic choice, and then any warnings. */
  static void summary(Provenance provenance, String settings) {
    List<String> parts =
        new ArrayList<>(
            List.of("on " + provenance.backend() + " (" + provenance.device() + ")", settings));
    parts.addAll(provenance.notes());
    line(String.join("; ", parts));
    provenance.warnings().forEach(warning -> line("warning: " + warning));
  }

  static void summary(Provenance provenance, Kernel kernel, double lambda) {
    summary(provenance, kernel + "; lambda " + lambda);
  }
}
