package dev.leverage.internal.task;

import java.util.List;
import java.util.stream.Collectors;

/** Coordinates in messages. The command line adds each one's name to the words "feature 2". */
public final class Features {
  private static final int MOST_NAMED = 10;

  private Features() {}

  /** Names the coordinates with these indices. */
  public static String name(List<Integer> indices) {
    return indices.stream()
            .limit(MOST_NAMED)
            .map(c -> "feature " + (c + 1))
            .collect(Collectors.joining(", "))
        + (indices.size() > MOST_NAMED ? " and " + (indices.size() - MOST_NAMED) + " more" : "");
  }
}
