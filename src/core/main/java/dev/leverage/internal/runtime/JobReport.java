package dev.leverage.internal.runtime;

import dev.leverage.BackendKind;
import java.util.List;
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

  private static List<String> union(List<String> first, List<String> second) {
    return second.isEmpty()
        ? first
        : Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
