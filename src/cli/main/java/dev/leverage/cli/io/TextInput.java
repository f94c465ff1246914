package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.StringReader;
import org.jspecify.annotations.Nullable;

/** A text stream, with its first lines kept so that they can be split in several ways. */
final class TextInput {
  static final int MAX_LINE = 4_000_000;
  static final String TOO_LONG = "longer than the limit of " + MAX_LINE + " characters.";
  static final String NOT_TEXT =
      "this is not UTF-8 text: it has NUL bytes, as UTF-16, .xlsx, .npz and .gz files do."
          + " Unpack it, or save the table as CSV in UTF-8 or as .npy.";
  private static final int HEAD_LINES = 100;
  private static final int HEAD_CHARS = 200_000;

  /** The first lines, without those that the user skips. */
  final String head;

  /** The separator that the user or the file has stated, or 0. */
  char statedSeparator;

  private final InputFile file;
  private final BufferedReader rest;
  private long skipped;

  TextInput(InputStream in, InputFile file) throws IOException {
    this.file = file;
    statedSeparator = file.separator();
    rest = new BufferedReader(new InputStreamReader(in, UTF_8));
    skipIfNext('\ufeff');
    while (skipped < file.skipLines() && rest.readLine() != null) {
      skipped++;
    }
    StringBuilder text = new StringBuilder();
    int lines = 0;
    long number = skipped;
    for (String line; (line = readLine(++number)) != null; ) {
      if (text.isEmpty() && declaresSeparator(line.replace("\"", ""))) {
        skipped++;
        continue;
      }
      text.append(line).append('\n');
      lines += line.isBlank() || line.startsWith("#") ? 0 : 1;
      if (lines == HEAD_LINES || text.length() > (lines < 8 ? 4 * MAX_LINE : HEAD_CHARS)) {
        break;
      }
    }
    head = text.toString();
  }

  /** Refuses binary data and an endless line, which {@link BufferedReader#readLine} would not. */
  private @Nullable String readLine(long number) throws IOException {
    StringBuilder line = new StringBuilder();
    int c;
    while ((c = rest.read()) >= 0 && c != '\n' && c != '\r') {
      if (c == 0 || line.length() == MAX_LINE) {
        throw file.error(number, c == 0 ? NOT_TEXT : TOO_LONG);
      }
      line.append((char) c);
    }
    if (c == '\r') {
      skipIfNext('\n');
    }
    return c < 0 && line.isEmpty() ? null : line.toString();
  }

  private void skipIfNext(char c) throws IOException {
    rest.mark(1);
    if (rest.read() != c) {
      rest.reset();
    }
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
