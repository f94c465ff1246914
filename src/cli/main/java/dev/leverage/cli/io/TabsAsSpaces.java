package dev.leverage.cli.io;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Turns tabs into spaces outside quoted cells, since FastCSV takes only one separator. */
final class TabsAsSpaces extends FilterReader {
  private char previous = '\n';
  private boolean comment;
  private boolean quoted;

  /** Whether the last character closed a quote, so that another one is an escaped quote. */
  private boolean closed;

  TabsAsSpaces(Reader text) {
    super(text);
  }

  @Override
  public int read(char[] buffer, int offset, int capacity) throws IOException {
    int n = super.read(buffer, offset, capacity);
    for (int i = offset; i < offset + n; i++) {
      char c = buffer[i];
      if (quoted) {
        closed = c == '"';
        quoted = !closed;
      } else {
        comment = (previous == '\n' || previous == '\r') ? c == '#' : comment;
        quoted = c == '"' && !comment && (previous <= ' ' || closed);
        closed = false;
        buffer[i] = c == '\t' ? ' ' : c;
      }
      previous = c;
    }
    return n;
  }
}
