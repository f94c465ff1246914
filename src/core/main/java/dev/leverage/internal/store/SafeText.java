package dev.leverage.internal.store;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Users' text, made safe to show in a message. */
public final class SafeText {
  private SafeText() {}

  public static String quote(String text) {
    return "'" + safe(text, 40) + "'";
  }

  public static String path(Object path) {
    return safe(path.toString(), 300);
  }

  public static String safe(String text, int longest) {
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

  public static String cause(IOException e) {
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
