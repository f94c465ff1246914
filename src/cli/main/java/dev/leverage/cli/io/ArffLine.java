package dev.leverage.cli.io;

import dev.leverage.internal.store.SafeText;

/** A cursor over the words and braces of one line of ARFF. */
final class ArffLine {
  final long number;
  private final String text;
  private final InputFile file;
  private int at;

  ArffLine(String text, long number, InputFile file) {
    this.text = text;
    this.number = number;
    this.file = file;
  }

  /** Whether anything but blanks and a comment is left. */
  boolean hasMore() {
    while (at < text.length() && isBlank(text.charAt(at))) {
      at++;
    }
    return at < text.length() && text.charAt(at) != '%';
  }

  boolean isAt(char mark) {
    return hasMore() && text.charAt(at) == mark;
  }

  /** Passes over this mark, if it comes next. */
  boolean skip(char mark) {
    boolean found = isAt(mark);
    at += found ? 1 : 0;
    return found;
  }

  /** Whether a list in braces goes on. At its end, the brace is passed over. */
  boolean listGoesOn() {
    skip(',');
    if (!hasMore()) {
      throw error("a brace is never closed.");
    }
    return !skip('}');
  }

  /**
   * The next word, without its quotes. A bare ?, which is a missing value, gives the empty text.
   */
  String word() {
    if (isAt('\'') || isAt('"')) {
      return quoted(text.charAt(at++));
    }
    int from = at;
    while (at < text.length() && !isBlank(text.charAt(at)) && ",{}%".indexOf(text.charAt(at)) < 0) {
      at++;
    }
    if (at == from && !isAt(',')) {
      throw error("a value is lacking before " + SafeText.quote(text.substring(at)) + ".");
    }
    String word = text.substring(from, at);
    return word.equals("?") ? "" : word;
  }

  private String quoted(char quote) {
    StringBuilder word = new StringBuilder();
    while (at < text.length()) {
      char c = text.charAt(at++);
      if (c == quote) {
        return word.toString();
      }
      if (c == '\\' && at < text.length()) {
        c = text.charAt(at++);
        int control = "nrt".indexOf(c);
        c = control < 0 ? c : "\n\r\t".charAt(control);
      }
      word.append(c);
    }
    throw error("a quote is never closed.");
  }

  IllegalArgumentException error(String cause) {
    return file.error(number, cause);
  }

  private static boolean isBlank(char c) {
    return c <= ' ' || c == '\u00a0' || c == '\ufeff';
  }
}
