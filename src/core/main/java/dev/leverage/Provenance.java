package dev.leverage;

import dev.leverage.internal.run.Job;
import java.util.List;
import java.util.stream.Stream;

/** How a result was made. Immutable. */
public final class Provenance {
  private final BackendKind backend;
  private final String device;
  private final List<String> notes;
  private final List<String> warnings;

  Provenance(Job job) {
    this(job.backend().kind(), job.backend().device(), job.notes(), job.warnings());
  }

  private Provenance(
      BackendKind backend, String device, List<String> notes, List<String> warnings) {
    this.backend = backend;
    this.device = device;
    this.notes = notes;
    this.warnings = warnings;
  }

  /** The record of several steps, on the device of the last, with more notes and warnings. */
  static Provenance merge(List<Provenance> steps, List<String> notes, List<String> warnings) {
    Provenance last = steps.get(steps.size() - 1);
    return new Provenance(
        last.backend,
        last.device,
        Stream.concat(steps.stream().flatMap(step -> step.notes.stream()), notes.stream())
            .distinct()
            .toList(),
        Stream.concat(steps.stream().flatMap(step -> step.warnings.stream()), warnings.stream())
            .distinct()
            .toList());
  }

  /** {@return the back end that did the work, never {@link BackendKind#AUTO}} */
  public BackendKind backend() {
    return backend;
  }

  /** {@return the device and its libraries, for people to read} */
  public String device() {
    return device;
  }

  /**
   * {@return each choice that was made automatically, the back end included, for people to read}
   */
  public List<String> notes() {
    return notes;
  }

  /** {@return each reason to doubt the result, for people to read} */
  public List<String> warnings() {
    return warnings;
  }

  /** Returns the back end, the device and the notes, in one line. */
  @Override
  public String toString() {
    return backend + " (" + device + ")" + (notes.isEmpty() ? "" : "; " + String.join("; ", notes));
  }
}
