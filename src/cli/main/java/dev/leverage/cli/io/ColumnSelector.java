package dev.leverage.cli.io;

import dev.leverage.internal.store.SafeText;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Decides which of a file's columns to read, once its header is known. */
sealed interface ColumnSelector {
  /**
   * Columns by position from 0.
   *
   * @param required whether each feature must have numbers, or is left out if it has none
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Choice(int[] features, int[] extras, boolean required) {}

  Choice choose(Header header, InputFile file);

  /** The table of a file with no data rows, which only queries may be. */
  default Table emptyTable(InputFile file) {
    throw file.error("there are no rows of numbers.");
  }

  /** The user's choice, by names or numbers. No {@code columns} means all. */
  record ByOptions(List<String> columns, List<String> exclude, List<String> extras)
      implements ColumnSelector {
    @Override
    public Choice choose(Header header, InputFile file) {
      int[] others = new int[extras.size()];
      BitSet taken = new BitSet();
      for (int k = 0; k < others.length; k++) {
        others[k] = header.find(extras.get(k), file);
        taken.set(others[k]);
      }
      for (String column : exclude) {
        taken.set(header.find(column, file));
      }
      IntStream asked =
          columns.isEmpty()
              ? IntStream.range(0, header.width())
              : columns.stream().mapToInt(column -> header.find(column, file));
      int[] features = new int[header.width()];
      int n = 0;
      for (int j : asked.toArray()) {
        if (!taken.get(j) && columns.isEmpty() && header.isIndex(j)) {
          String index = header.describe(j);
          file.note("left out " + index + ", an unnamed index. To keep it, list it in --columns.");
        } else if (!taken.get(j)) {
          features[n++] = j;
          taken.set(j);
        }
      }
      if (n == 0) {
        throw file.error("no column is left as a feature. " + header.summary());
      }
      return new Choice(Arrays.copyOf(features, n), others, !columns.isEmpty());
    }
  }

  /** The features of the training table, in a file of queries or landmarks. */
  record AsInTraining(Table training) implements ColumnSelector {
    @Override
    public Table emptyTable(InputFile file) {
      double[][] columns = new double[training.header.width()][0];
      return new Table(training.header, training.positions, new int[0], columns, new BitSet());
    }

    @Override
    public Choice choose(Header header, InputFile file) {
      boolean byName = header.named() && training.header.named();
      Map<String, Integer> here = positions(header);
      if (byName
          && List.of(header.source(), training.header.source()).contains(Header.Source.COMMENT)
          && !IntStream.of(training.positions).allMatch(j -> here.containsKey(name(j)))) {
        file.note("the columns are matched by position, since a comment does not name them alike.");
        byName = false;
      }
      int[] features = byName ? byName(header, here, file) : byPosition(header, file);
      return new Choice(features, new int[0], true);
    }

    private String name(int j) {
      return training.header.names().get(j);
    }

    /** Each name's position, or -1 for a name that repeats. */
    private static Map<String, Integer> positions(Header header) {
      Map<String, Integer> positions = new HashMap<>();
      for (int j = 0; j < header.width(); j++) {
        String name = header.names().get(j);
        positions.put(name, positions.containsKey(name) ? -1 : j);
      }
      return positions;
    }

    private int[] byName(Header header, Map<String, Integer> here, InputFile file) {
      int[] features = training.positions.clone();
      if (header.names().equals(training.header.names())) {
        return features;
      }
      Map<String, Integer> there = positions(training.header);
      for (int k = 0; k < features.length; k++) {
        String name = name(features[k]);
        Integer j = here.get(name);
        if (j == null || j < 0 || there.getOrDefault(name, -1) < 0) {
          String which =
              j == null ? "no column" : "more than one column, here or in the training file,";
          throw file.error(
              "%s is named %s, which is a feature. %s To match by position, pass over the header with %s."
                  .formatted(
                      which,
                      SafeText.quote(name),
                      header.summary(),
                      file.option("skip-lines", "N")));
        }
        features[k] = j;
      }
      return features;
    }

    private int[] byPosition(Header header, InputFile file) {
      int[] own = IntStream.range(0, header.width()).filter(j -> !header.isIndex(j)).toArray();
      int features = training.positions.length;
      int width = training.header.width();
      // A file as wide as the training file has its layout, even if --columns reordered them all.
      if (own.length == width) {
        return IntStream.of(training.positions).map(j -> own[j]).toArray();
      }
      if (own.length != features) {
        String names = Messages.list(training.featureNames());
        String orAll = width == features ? "" : " or " + width + " (as in the training file)";
        throw file.error(
            "it has %s, but there must be %s (the features: %s)%s."
                    .formatted(Messages.count(own.length, "column"), features, names, orAll)
                + " With a header in both files, columns are matched by name.");
      }
      return own;
    }
  }
}
