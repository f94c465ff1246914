package dev.leverage.cli.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackReader;
import java.io.StringReader;

/** A text stream, with its first lines kept so that they can be split in several ways. */
final class TextInput {
  private static final int HEAD_LINES = 100;
  private static final int HEAD_CHARS = 200_000;

  /** The first lines, without those that the user skips. */
  final String head;

  /** The separator that the user or the file has stated, or 0. */
  char statedSeparator;

  private final InputFile file;
  private final Lines rest;
  private long skipped;

  TextInput(InputStream in, InputFile file) throws IOException {
    this.file = file;
    statedSeparator = file.separator();
    rest = new Lines(in, file);
    skipped = rest.number;
    StringBuilder text = new StringBuilder();
    int lines = 0;
    for (String line; (line = rest.next()) != null; ) {
      if (text.isEmpty() && declaresSeparator(line.replace("\"", ""))) {
        skipped++;
        continue;
      }
      // The end of a line may lie inside a quoted cell, which is kept as it is.
      text.append(line).append(rest.ending);
      lines += line.isBlank() || line.startsWith("#") ? 0 : 1;
      if (lines == HEAD_LINES || text.length() > (lines < 8 ? 4 * Lines.MAX_LENGTH : HEAD_CHARS)) {
        break;
      }
    }
    head = text.toString();
  }

  /** Takes the separator from a line such as {@code sep=;}, which Excel understands. */
  private boolean declaresSeparator(String line) {
    boolean declares =
        line.length() == 5
            && line.regionMatches(true, 0, "sep=", 0, 4)
            && RowReader.canSeparate(line.charAt(4));
    if (declares && statedSeparator == 0) {
      statedSeparator = line.charAt(4);
    }
    return declares;
  }

  RowReader headRows(char separator) {
    return new RowReader(new StringReader(head), head, skipped, separator, file);
  }

  /** All the rows, from the first. Can be called once. */
  RowReader allRows(char separator) throws IOException {
    PushbackReader all = new PushbackReader(rest, head.length() + 1);
    all.unread(head.toCharArray());
    return new RowReader(all, head, skipped, separator, file);
  }
}
