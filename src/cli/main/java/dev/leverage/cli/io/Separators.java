package dev.leverage.cli.io;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the separator, by trying each on the first lines. */
final class Separators {
  /** Rarest in text and numbers first, since a tie goes to the earlier. */
  private static final String CANDIDATES = "\t;|,";

  private Separators() {}

  /** Returns the sample as the file's separator splits it. */
  static Sample choose(TextSource source, Request request) {
    if (source.statedSeparator() != 0) {
      return new Sample(source, source.statedSeparator());
    }
    List<Sample> tried = new ArrayList<>();
    for (int i = 0; i < CANDIDATES.length(); i++) {
      char separator = CANDIDATES.charAt(i);
      if (source.sample().indexOf(separator) >= 0) {
        Sample sample = new Sample(source, separator);
        if (sample.cells > 1) {
          // The usual file needs no second opinion.
          if (sample.data.size() == sample.rows.size() - 1
              && sample.isAllNumbers()
              && sample.hasNames()) {
            return sample;
          }
          tried.add(sample);
        }
      }
    }
    Sample spaced = new Sample(source, Rows.WHITESPACE);
    tried.add(spaced);
    Sample best = best(tried);
    if (best.separator == ',' && !best.hasNames() && commasAreInNumbers(spaced, best)) {
      if (request.decimal() == ',' || (request.decimal() == 0 && spaced.hasNames())) {
        best = spaced;
      } else if (request.decimal() == 0) {
        Sample.Row row = best.data.get(0);
        String commas = "the commas in " + Messages.quote(String.join(",", row.cells()));
        if (spaced.width > 1 || looksLikeFractions(best)) {
          throw request.error(
              row.line(),
              commas
                  + " may separate columns or be part of numbers. Give --separator comma, or"
                  + " --decimal comma, or --separator space --decimal point for thousands.");
        }
        request.note(
            "warning: "
                + commas
                + " are taken to separate columns, which --separator comma confirms. If they are"
                + " decimal marks, give --decimal comma.");
      }
    }
    // The name of a lone column may have spaces in it.
    return best.separator == Rows.WHITESPACE && best.cells == 1
        ? new Sample(source, Rows.NONE)
        : best;
  }

  private static Sample best(List<Sample> tried) {
    int most = 0;
    for (Sample sample : tried) {
      most = Math.max(most, sample.data.size());
    }
    Sample best = tried.get(0);
    int bestRank = -1;
    for (Sample sample : tried) {
      if (2 * sample.data.size() > most) {
        // Tabs that only align give rows of unequal length, where runs of whitespace give none.
        boolean aligned =
            best.separator == '\t'
                && sample.separator == Rows.WHITESPACE
                && sample.data.size() > best.data.size()
                && sample.isAllNumbers();
        // A title may split at its comma like a header, and decimal commas like cells.
        boolean outranked =
            sample.separator == ',' && bestRank >= 0 && best.data.size() >= sample.data.size();
        int rank = (sample.isAllNumbers() ? 2 : 0) + (sample.hasNames() && !outranked ? 1 : 0);
        if (rank > bestRank || (aligned && rank == bestRank)) {
          best = sample;
          bestRank = rank;
        }
      }
    }
    return best;
  }

  /**
   * Whether what follows the commas is unlike a column of whole numbers: absent in places, with a
   * leading zero, very long, always the same, or spread over the single digits.
   */
  private static boolean looksLikeFractions(Sample byComma) {
    Set<String> seen = new HashSet<>();
    int longest = 0;
    for (Sample.Row row : byComma.rows) {
      if (row.texts().isEmpty()) {
        String last = row.cells().get(row.used() - 1);
        if (row.used() == 1 || (last.length() > 1 && last.charAt(0) == '0')) {
          return true;
        }
        seen.add(last);
        longest = Math.max(longest, last.length());
      }
    }
    return longest > 10
        || (seen.size() == 1 && byComma.data.size() > 1)
        || (longest == 1 && seen.size() > 5);
  }

  private static boolean commasAreInNumbers(Sample spaced, Sample byComma) {
    if (byComma.data.isEmpty() || spaced.data.size() < byComma.data.size()) {
      return false;
    }
    for (Sample.Row row : spaced.data) {
      for (int j = 0; j < row.cells().size(); j++) {
        if (row.cells().get(j).indexOf(',') >= 0 && !row.numbers().get(j)) {
          return false;
        }
      }
    }
    return true;
  }
}
