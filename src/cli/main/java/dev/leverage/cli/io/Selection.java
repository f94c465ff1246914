package dev.leverage.cli.io;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides which of a file's columns to read, once its header is known. */
sealed interface Selection {
  /**
   * Columns by position from 0.
   *
   * @param required whether each feature must have numbers, or is left out if it has none
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Choice(int[] features, int[] extras, boolean required) {}

  Choice choose(Header header, Request request);

  /** The user's choice, by names or numbers. No {@code columns} means all. */
  record ByOptions(List<String> columns, List<String> exclude, List<String> extras)
      implements Selection {
    @Override
    public Choice choose(Header header, Request request) {
      int[] others = new int[extras.size()];
      BitSet taken = new BitSet();
      for (int k = 0; k < others.length; k++) {
        others[k] = header.find(extras.get(k), request);
        taken.set(others[k]);
      }
      for (String column : exclude) {
        taken.set(header.find(column, request));
      }
      int[] features = new int[header.width()];
      int n = 0;
      for (String column : columns) {
        int j = header.find(column, request);
        if (!taken.get(j)) {
          features[n++] = j;
          taken.set(j);
        }
      }
      for (int j = 0; j < header.width() && columns.isEmpty(); j++) {
        if (!taken.get(j) && header.isIndex(j)) {
          request.note(
              "left out "
                  + header.describe(j)
                  + ", an unnamed index. To keep it, list it in --columns.");
        } else if (!taken.get(j)) {
          features[n++] = j;
        }
      }
      if (n == 0) {
        throw request.error("no column is left as a feature. " + header.summary());
      }
      return new Choice(Arrays.copyOf(features, n), others, !columns.isEmpty());
    }
  }

  /** The features of another table. */
  record Like(Table training) implements Selection {
    @Override
    public Choice choose(Header header, Request request) {
      boolean byName = header.named() && training.header().named();
      if (byName
          && (header.source() == Header.Source.COMMENT
              || training.header().source() == Header.Source.COMMENT)
          && !namesEveryFeature(header)) {
        request.note(
            "the columns are matched by position, since a comment does not name them alike.");
        byName = false;
      }
      int[] features = byName ? byName(header, request) : byPosition(header, request);
      return new Choice(features, new int[0], true);
    }

    private boolean namesEveryFeature(Header header) {
      Map<String, Integer> here = positions(header.names());
      return Arrays.stream(training.choice().features())
          .allMatch(j -> here.containsKey(training.header().names().get(j)));
    }

    private int[] byName(Header header, Request request) {
      int[] features = training.choice().features().clone();
      List<String> names = training.header().names();
      if (header.names().equals(names)) {
        return features;
      }
      Map<String, Integer> here = positions(header.names());
      Map<String, Integer> there = positions(names);
      for (int k = 0; k < features.length; k++) {
        String name = names.get(features[k]);
        Integer j = here.get(name);
        if (j == null || j < 0 || there.getOrDefault(name, -1) < 0) {
          throw request.error(
              (j == null ? "no column" : "more than one column, here or in the training file,")
                  + " is named "
                  + Messages.quote(name)
                  + ", which is a feature. "
                  + header.summary()
                  + " To match by position, pass over the header with "
                  + request.option("skip-lines", "N")
                  + ".");
        }
        features[k] = j;
      }
      return features;
    }

    /** Each name's position, or -1 for a name that repeats. */
    private static Map<String, Integer> positions(List<String> names) {
      Map<String, Integer> positions = new HashMap<>();
      for (int j = 0; j < names.size(); j++) {
        positions.put(names.get(j), positions.containsKey(names.get(j)) ? -1 : j);
      }
      return positions;
    }

    private int[] byPosition(Header header, Request request) {
      int[] features = training.choice().features().clone();
      int trainingWidth = training.header().width();
      List<Integer> own = new ArrayList<>();
      for (int j = 0; j < header.width(); j++) {
        if (!header.isIndex(j)) {
          own.add(j);
        }
      }
      // A file as wide as the training file has its layout, even if --columns reordered them all.
      boolean sameLayout = own.size() == trainingWidth;
      if (!sameLayout && own.size() != features.length) {
        throw request.error(
            "it has "
                + Messages.count(own.size(), "column")
                + ", but there must be "
                + features.length
                + " (the features: "
                + Messages.list(training.featureNames())
                + ")"
                + (trainingWidth == features.length
                    ? ""
                    : " or " + trainingWidth + " (as in the training file)")
                + ". With a header in both files, columns are matched by name.");
      }
      for (int k = 0; k < features.length; k++) {
        features[k] = own.get(sameLayout ? features[k] : k);
      }
      return features;
    }
  }
}
