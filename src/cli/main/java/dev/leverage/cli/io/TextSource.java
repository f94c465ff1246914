package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;

/** A text stream, with its first lines kept so that they can be split in several ways. */
final class TextSource {
  static final int MAX_LINE = 4_000_000;
  private static final int SAMPLE_LINES = 100;
  private static final int SAMPLE_CHARS = 200_000;

  private final Request request;
  private final BufferedReader rest;
  private final String sample;
  private long skipped;
  private char separator;

  TextSource(InputStream in, Request request) throws IOException {
    this.request = request;
    separator = request.separator();
    rest = new BufferedReader(new Guard(new InputStreamReader(in, UTF_8)));
    StringBuilder text = new StringBuilder();
    int lines = 0;
    long seen = 0;
    for (String line; (line = rest.readLine()) != null; ) {
      if (seen++ == 0 && line.startsWith("\ufeff")) {
        line = line.substring(1);
      }
      if (seen <= request.skipLines() || (text.length() == 0 && declaresSeparator(line))) {
        skipped++;
        continue;
      }
      text.append(line).append('\n');
      lines += line.isBlank() || line.charAt(0) == '#' ? 0 : 1;
      if (lines == SAMPLE_LINES || text.length() > (lines < 8 ? 4 * MAX_LINE : SAMPLE_CHARS)) {
        break;
      }
    }
    sample = text.toString();
  }

  /** Takes the separator from a line such as {@code sep=;}, which Excel understands. */
  private boolean declaresSeparator(String line) {
    String bare = line.replace("\"", "");
    if (bare.length() != 5
        || !bare.regionMatches(true, 0, "sep=", 0, 4)
        || !Rows.canSeparate(bare.charAt(4))) {
      return false;
    }
    separator = separator == 0 ? bare.charAt(4) : separator;
    return true;
  }

  /** The separator that the user or the file has stated, or 0. */
  char statedSeparator() {
    return separator;
  }

  String sample() {
    return sample;
  }

  Rows sampleRows(char separator) {
    return new Rows(sample, Reader.nullReader(), skipped, separator, request);
  }

  /** All the rows, from the first. Can be called once. */
  Rows allRows(char separator) {
    return new Rows(sample, rest, skipped, separator, request);
  }

  /** Refuses binary data and endless lines as they stream by, before anything buffers them. */
  private final class Guard extends Reader {
    private final Reader in;
    private long line = 1;
    private int length;
    private boolean afterReturn;

    Guard(Reader in) {
      this.in = in;
    }

    @Override
    public int read(char[] buffer, int offset, int capacity) throws IOException {
      int n = in.read(buffer, offset, capacity);
      int start = offset - length;
      for (int i = offset; i < offset + n; i++) {
        char c = buffer[i];
        if (c > '\r') {
          continue;
        }
        if (c == 0) {
          throw request.error(
              line,
              "this is not UTF-8 text: it has NUL bytes, as UTF-16, .xlsx, .npz and .gz files do."
                  + " Unpack it, or save the table as CSV in UTF-8 or as .npy.");
        }
        if (c == '\n' || c == '\r') {
          checkLength(i - start);
          line += c == '\n' && afterReturn && i == start ? 0 : 1;
          afterReturn = c == '\r';
          start = i + 1;
        }
      }
      length = offset + Math.max(n, 0) - start;
      checkLength(length);
      return n;
    }

    private void checkLength(int characters) {
      if (characters > MAX_LINE) {
        throw request.error(line, "longer than the limit of " + MAX_LINE + " characters.");
      }
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
