package dev.leverage.cli;

import dev.leverage.Provenance;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a command says on standard error. */
final class Report {
  private Report() {}

  static void line(String text) {
    System.err.println(text);
  }

  /** One line with the device, the settings and each automatic choice, and then any warnings. */
  static void summary(Provenance provenance, String settings, List<String> features) {
    List<String> parts =
        new ArrayList<>(
            List.of("on " + provenance.backend() + " (" + provenance.device() + ")", settings));
    parts.addAll(provenance.notes());
    line(named(String.join("; ", parts), features));
    provenance.warnings().forEach(warning -> line("warning: " + named(warning, features)));
  }

  /** The library knows features by number only. */
  private static String named(String text, List<String> features) {
    if (!text.contains("feature ")) {
      return text;
    }
    return Pattern.compile("feature (\\d+)")
        .matcher(text)
        .replaceAll(
            m ->
                "$0 ("
                    + Matcher.quoteReplacement(features.get(Integer.parseInt(m.group(1)) - 1))
                    + ")");
  }
}
