package dev.leverage.internal.backend.cuda;

import java.util.Map;

/** Lets the tests of another package put a process on the {@link StandIn}. */
public final class StandInSettings {
  private StandInSettings() {}

  public static Map<String, String> environment() {
    return StandIn.of(13).environment();
  }
}
