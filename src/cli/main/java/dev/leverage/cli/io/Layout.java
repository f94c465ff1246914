package dev.leverage.cli.io;

import dev.leverage.ModelInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where a table's features lie, as a saved model remembers it, so that queries are matched alike.
 */
public final class Layout {
  private static final String WIDTH = "table width";
  private static final String POSITIONS = "feature columns";
  private static final String HEADER = "header";
  private static final String NAME = "name of column ";

  private Layout() {}

  /** Returns the features' names as the file has them, or none. */
  public static List<String> names(Table table) {
    return table.header.named()
        ? IntStream.of(table.positions).mapToObj(table.header.names()::get).toList()
        : List.of();
  }

  /** Returns all else that matching needs. */
  public static Map<String, String> attributes(Table table) {
    Map<String, String> attributes = new HashMap<>();
    List<String> names = new ArrayList<>(table.header.names());
    IntStream.of(table.positions).forEach(j -> names.set(j, ""));
    for (int j = 0; j < names.size(); j++) {
      if (!names.get(j).isEmpty()) {
        attributes.put(NAME + (j + 1), names.get(j));
      }
    }
    attributes.put(WIDTH, String.valueOf(names.size()));
    attributes.put(
        POSITIONS,
        IntStream.of(table.positions)
            .mapToObj(j -> String.valueOf(j + 1))
            .collect(Collectors.joining(",")));
    attributes.put(HEADER, table.header.source().name().toLowerCase(Locale.ROOT));
    return attributes;
  }

  /**
   * Returns the training table without its rows. A model from the library has only its features.
   */
  public static Table of(ModelInfo model) {
    Map<String, String> attributes = model.attributes();
    try {
      int d = model.dimension();
      String listed = attributes.get(POSITIONS);
      int[] positions =
          listed == null
              ? IntStream.range(0, d).toArray()
              : Arrays.stream(listed.split(",", -1))
                  .mapToInt(j -> Integer.parseInt(j) - 1)
                  .toArray();
      int width = listed == null ? d : Integer.parseInt(attributes.getOrDefault(WIDTH, ""));
      if (positions.length != d
          || width > Header.MAX_COLUMNS
          || IntStream.of(positions).anyMatch(j -> j < 0 || j >= width)) {
        throw new NumberFormatException();
      }
      String[] names = new String[width];
      Arrays.setAll(names, j -> attributes.getOrDefault(NAME + (j + 1), ""));
      for (int k = 0; k < model.columns().size(); k++) {
        names[positions[k]] = model.columns().get(k);
      }
      Header.Source source =
          model.columns().isEmpty()
              ? Header.Source.NONE
              : "comment".equals(attributes.get(HEADER))
                  ? Header.Source.COMMENT
                  : Header.Source.ROW;
      return new Table(
          new Header(List.of(names), source, 0),
          positions,
          new int[0],
          new double[width][0],
          new BitSet());
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "the model is damaged: its record of the table's columns is not valid", e);
    }
  }
}
