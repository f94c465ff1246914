package dev.leverage.cli.io;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The sparse text of LIBSVM and SVMlight, whose rows are like {@code -1 2:0.5 7:3}. */
final class LibsvmFormat implements Format {
  private static final int LINES_SEEN = 100;
  private static final int WORDS_SEEN = 20;
  private static final Pattern LABELS = Pattern.compile("[-+]?[.\\d]++([eE][-+]?\\d+)?|[\\d,]+");
  private static final Pattern PAIR = Pattern.compile("(qid|0|-?[1-9]\\d*):[^:,;]+");
  private static final Pattern TIME = Pattern.compile("\\d\\d?:[0-5]\\d");

  @Override
  public boolean recognises(Source source, InputFile file) throws IOException {
    // A stated separator says that this is a plain table, whose 12:30 is a time of day.
    if (file.separator() != 0) {
      return false;
    }
    Lines lines = source.firstLines(file);
    boolean belowWords = false;
    int seen = 0;
    for (String line; seen < LINES_SEEN && (line = lines.next()) != null; ) {
      String[] words = LibsvmReader.words(line);
      if (words.length > 0) {
        seen++;
        boolean labelled = LABELS.matcher(words[0]).matches();
        List<String> rest = Arrays.asList(words).subList(1, Math.min(words.length, WORDS_SEEN));
        boolean pairs = !rest.isEmpty() && rest.stream().allMatch(PAIR.asMatchPredicate());
        boolean beyondDoubt = rest.size() > 1 && !rest.stream().allMatch(TIME.asMatchPredicate());
        if (pairs
            && (labelled || PAIR.matcher(words[0]).matches())
            && (beyondDoubt || (labelled && !belowWords))) {
          return true;
        }
        belowWords |= !labelled;
      }
    }
    return false;
  }

  @Override
  public Table read(Source source, ColumnSelector selector, InputFile file) throws IOException {
    return new LibsvmReader(file).read(new Lines(source.in, file), selector);
  }
}
