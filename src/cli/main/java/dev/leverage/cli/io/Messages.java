package dev.leverage.cli.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** Makes users' text safe and short enough for a terminal. */
final class Messages {
  private static final int LONGEST_LIST = 40;

  private Messages() {}

  static String quote(String text) {
    return "'" + safe(text, 40) + "'";
  }

  static String path(Object path) {
    return safe(path.toString(), 300);
  }

  static String safe(String text, int longest) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < text.length(); ) {
      if (i >= longest) {
        return out.append("...").toString();
      }
      int c = text.codePointAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            out.append(Character.isWhitespace(c) ? ' ' : '?');
        default -> out.appendCodePoint(c);
      }
      i += Character.charCount(c);
    }
    return out.toString();
  }

  /** Joins the items. A long list keeps its start and its end, where labels tend to be. */
  static String list(List<String> items) {
    int n = items.size();
    if (n <= LONGEST_LIST) {
      return String.join(", ", items);
    }
    return list(items.subList(0, 10)) + ", ... " + list(items.subList(n - 3, n));
  }

  static String count(long n, String noun) {
    return n + " " + noun + (n == 1 ? "" : "s");
  }

  static String cause(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    return path(
        String.valueOf(e instanceof FileSystemException f ? f.getReason() : e.getMessage()));
  }
}
