package dev.leverage.internal.runtime;

import dev.leverage.BackendKind;
import dev.leverage.internal.store.Fields;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Where a result was made, the choices made for it, and the reasons to doubt it. */
public record JobReport(
    BackendKind backend, String device, List<String> notes, List<String> warnings) {
  /** This report with more notes and warnings. */
  public JobReport with(List<String> moreNotes, List<String> moreWarnings) {
    return new JobReport(backend, device, union(notes, moreNotes), union(warnings, moreWarnings));
  }

  /** The report of this step and a later one, on the later one's device. */
  public JobReport then(JobReport later) {
    return new JobReport(later.backend, later.device, notes, warnings)
        .with(later.notes, later.warnings);
  }

  public void store(Fields fields) {
    fields
        .put("backend", backend.name().toLowerCase(Locale.ROOT))
        .put("device", device)
        .put("notes", notes)
        .put("warnings", warnings);
  }

  public static JobReport read(Fields fields) {
    String name = fields.text("backend");
    return new JobReport(
        Arrays.stream(BackendKind.values())
            .filter(kind -> kind.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(() -> fields.wrong("backend")),
        fields.text("device"),
        fields.texts("notes"),
        fields.texts("warnings"));
  }

  private static List<String> union(List<String> first, List<String> second) {
    return second.isEmpty()
        ? first
        : Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
