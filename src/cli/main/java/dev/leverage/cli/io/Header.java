package dev.leverage.cli.io;

import dev.leverage.internal.store.SafeText;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A file's columns.
 *
 * @param names one for each column, and empty where the file gives none
 * @param source where the names come from
 * @param linesAbove the last line of a text that is known not to be data
 */
record Header(List<String> names, Source source, long linesAbove) {
  /** A comment above the data may name the columns, as NumPy's does, or may be prose. */
  enum Source {
    NONE,
    COMMENT,
    ROW
  }

  static final int MAX_COLUMNS = 100_000;

  static Header unnamed(int width, long linesAbove) {
    return new Header(Collections.nCopies(width, ""), Source.NONE, linesAbove);
  }

  boolean named() {
    return source != Source.NONE;
  }

  int width() {
    return names.size();
  }

  /** Whether the column is the index that pandas and R write, or one that pandas has read back. */
  boolean isIndex(int j) {
    return named()
        && width() > 1
        && ((j == 0 && names.get(0).isEmpty()) || names.get(j).equals("Unnamed: 0"));
  }

  /** The column's name, made safe to show. */
  String label(int j) {
    return names.get(j).isEmpty() ? "column " + (j + 1) : SafeText.safe(names.get(j), 60);
  }

  List<String> labels(int[] columns) {
    return IntStream.of(columns).mapToObj(this::label).toList();
  }

  /** The column's number, with its name if it has one. */
  String describe(int j) {
    return "column " + (j + 1) + (names.get(j).isEmpty() ? "" : " (" + label(j) + ")");
  }

  /** Returns the column of this name, or else of this number from 1. */
  int find(String column, InputFile file) {
    String name = column.strip();
    int j = name.isEmpty() ? -1 : names.indexOf(name);
    int last = names.lastIndexOf(name);
    if (j >= 0 && j != last) {
      throw file.error(
          "columns %s and %s are both named %s. Give a number instead."
              .formatted(j + 1, last + 1, SafeText.quote(name)));
    }
    if (j < 0 && CellSyntax.isInteger(name) && name.length() < 10) {
      j = Integer.parseInt(name) - 1;
    }
    if (j < 0 || j >= width()) {
      throw file.error("there is no column " + SafeText.quote(name) + ". " + summary());
    }
    return j;
  }

  String summary() {
    List<String> labels = labels(IntStream.range(0, width()).toArray());
    return named()
        ? "The columns, numbered from 1, are " + Messages.list(labels) + "."
        : "The file has no header, and its columns are numbered from 1 to " + width() + ".";
  }
}
