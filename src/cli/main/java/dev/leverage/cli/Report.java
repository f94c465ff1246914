package dev.leverage.cli;

import dev.leverage.ModelInfo;
import dev.leverage.Provenance;
import dev.leverage.internal.store.SafeText;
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
    provenance
        .warnings()
        .forEach(
            warning ->
                line(
                    "warning: "
                        + named(warning, features)
                            .replace("give the contamination", "give the --contamination")));
  }

  /**
   * The same for a saved model's answers. Its words come from a file, and are made safe to show.
   */
  static void ofModel(ModelInfo info, Provenance answers, List<String> features) {
    String lambda = info.settings().get("lambda");
    List<String> parts =
        new ArrayList<>(
            List.of(
                info.kind() + " model made on " + info.provenance().backend(),
                info.kernel() + (lambda == null ? "" : "; lambda " + lambda)));
    // The fit's own notes are for inspect: some are about another machine.
    answers.notes().stream()
        .filter(note -> note.contains("error") || !info.provenance().notes().contains(note))
        .forEach(parts::add);
    line(SafeText.safe(named(String.join("; ", parts), features), Integer.MAX_VALUE));
    answers
        .warnings()
        .forEach(
            warning ->
                line("warning: " + SafeText.safe(named(warning, features), Integer.MAX_VALUE)));
  }

  /** The library knows features by number only. */
  static String named(String text, List<String> features) {
    if (!text.contains("feature ")) {
      return text;
    }
    return Pattern.compile("feature ([1-9]\\d{0,8})")
        .matcher(text)
        .replaceAll(
            m ->
                Integer.parseInt(m.group(1)) > features.size()
                    ? "$0"
                    : "$0 ("
                        + Matcher.quoteReplacement(features.get(Integer.parseInt(m.group(1)) - 1))
                        + ")");
  }
}
