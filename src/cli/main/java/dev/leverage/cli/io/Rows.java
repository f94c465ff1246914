package dev.leverage.cli.io;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cursor over rows of trimmed cells, which FastCSV splits into one reused buffer. */
final class Rows extends CsvCallbackHandler<Rows> {
  /** As a separator: any run of spaces and tabs. */
  static final char WHITESPACE = ' ';

  /** As a separator: none, so that a line is one cell. */
  static final char NONE = '\u001f';

  /** A last row that no input can hold. FastCSV lets an open quote run to the end, and eat it. */
  private static final String END = "\n\0\n";

  private final char separator;
  private final long linesAbove;
  private final Request request;
  private final Iterator<Rows> records;
  private char[] text = new char[256];
  private int[] bounds = new int[32];
  private int size;
  private long line;
  private boolean firstQuoted;
  private @Nullable String comment;

  Rows(String head, Reader tail, long linesAbove, char separator, Request request) {
    this.separator = separator;
    this.linesAbove = linesAbove;
    this.request = request;
    // The parser that allows spaces around quotes is slower, so only files that need it get it.
    boolean padded = separator != WHITESPACE && (head.contains(" \"") || head.contains("\" "));
    records =
        CsvReader.builder()
            .fieldSeparator(separator)
            .commentStrategy(CommentStrategy.READ)
            .skipEmptyLines(false)
            .allowExtraFields(true)
            .allowMissingFields(true)
            .trimWhitespacesAroundQuotes(padded)
            .maxBufferSize(2 * TextSource.MAX_LINE)
            .build(this, new Feed(head, tail))
            .iterator();
  }

  static boolean canSeparate(char c) {
    return !Character.isLetterOrDigit(c) && "\"#.+-\r\n\0".indexOf(c) < 0;
  }

  /** Moves to the next row or comment, and returns false at the end. */
  boolean next() {
    try {
      if (!records.hasNext()) {
        throw request.error(line, "a quote is never closed.");
      }
      records.next();
    } catch (CsvParseException e) {
      if (e.getCause() instanceof IllegalArgumentException refusal) {
        throw refusal;
      }
      throw request.error(
          line,
          "a quote is never closed, or text follows a closing quote. If this line is above the"
              + " table, give "
              + request.option("skip-lines", line)
              + ".");
    }
    return size != 1 || bounds[1] != 1 || text[0] != 0;
  }

  long line() {
    return line;
  }

  int size() {
    return size;
  }

  /** The number of cells up to the last that is not empty. */
  int used() {
    int used = size;
    while (used > 0 && bounds[used - 1] == bounds[used]) {
      used--;
    }
    return used;
  }

  boolean firstQuoted() {
    return firstQuoted;
  }

  /** What follows the # if this line starts with one, in which case it has no cells. */
  @Nullable String comment() {
    return comment;
  }

  /** Returns a cursor at the cells of {@code other}, as if that text stood on this line. */
  Rows split(String other) {
    Rows rows = new Rows(" " + other, Reader.nullReader(), line - 1, separator, request);
    try {
      rows.next();
    } catch (IllegalArgumentException notCells) {
      rows.size = 0;
    }
    return rows;
  }

  String cell(int j) {
    return new String(text, bounds[j], bounds[j + 1] - bounds[j]);
  }

  List<String> cells() {
    List<String> cells = new ArrayList<>(size);
    for (int j = 0; j < size; j++) {
      cells.add(cell(j));
    }
    return cells;
  }

  double number(int j, char mark) {
    return Decimals.parse(text, bounds[j], bounds[j + 1], mark);
  }

  @Override
  protected void beginRecord(long startingLine) {
    line = linesAbove + startingLine;
    size = 0;
    firstQuoted = false;
    comment = null;
  }

  @Override
  protected void addField(char[] buffer, int offset, int length, boolean quoted) {
    int from = offset;
    int to = offset + length;
    while (from < to && isPadding(buffer[from])) {
      from++;
    }
    while (from < to && isPadding(buffer[to - 1])) {
      to--;
    }
    if (from == to && !quoted && separator == WHITESPACE) {
      return;
    }
    if (size == Header.MAX_COLUMNS) {
      throw request.error(line, "more than the limit of " + Header.MAX_COLUMNS + " columns.");
    }
    int end = bounds[size] + to - from;
    if (end > TextSource.MAX_LINE) {
      throw request.error(
          line,
          "a row longer than the limit of "
              + TextSource.MAX_LINE
              + " characters. Is a quote never closed?");
    }
    if (end > text.length) {
      text = Arrays.copyOf(text, 2 * end);
    }
    if (size + 1 == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    System.arraycopy(buffer, from, text, bounds[size], to - from);
    firstQuoted |= quoted && size == 0;
    bounds[++size] = end;
  }

  /** Spaces, and the invisible marks that pasting and joining files leave behind. */
  private static boolean isPadding(char c) {
    return c <= ' '
        ? c == ' ' || c == '\t' || c == '\u001a'
        : c > '~' && (Character.isSpaceChar(c) || c == '\ufeff' || c == '\u200b');
  }

  @Override
  protected void setComment(char[] buffer, int offset, int length) {
    comment = new String(buffer, offset, length);
  }

  @Override
  protected void setEmpty() {}

  @Override
  protected RecordType getRecordType() {
    return RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return size;
  }

  @Override
  protected Rows buildRecord() {
    return this;
  }

  /** The head, the tail and {@link #END}, with tabs as spaces where either separates. */
  private final class Feed extends Reader {
    private final Reader tail;
    private String pending;
    private int position;
    private boolean ended;

    Feed(String head, Reader tail) {
      this.pending = head;
      this.tail = tail;
    }

    @Override
    public int read(char[] buffer, int offset, int capacity) throws IOException {
      int n = Math.min(capacity, pending.length() - position);
      if (n > 0) {
        pending.getChars(position, position + n, buffer, offset);
        position += n;
      } else if (ended) {
        return -1;
      } else if ((n = tail.read(buffer, offset, capacity)) < 0) {
        ended = true;
        pending = END;
        position = 0;
        return read(buffer, offset, capacity);
      }
      if (separator == WHITESPACE) {
        for (int i = offset; i < offset + n; i++) {
          buffer[i] = buffer[i] == '\t' ? ' ' : buffer[i];
        }
      }
      return n;
    }

    @Override
    public void close() {}
  }
}
