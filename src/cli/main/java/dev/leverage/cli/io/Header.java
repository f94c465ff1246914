package dev.leverage.cli.io;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A file's columns.
 *
 * @param names one for each column, and empty where the file gives none
 * @param source where the names come from
 */
record Header(List<String> names, Source source) {
  /** A comment above the data may name the columns, as NumPy's does, or may be prose. */
  enum Source {
    NONE,
    COMMENT,
    ROW
  }

  static final int MAX_COLUMNS = 100_000;

  static Header unnamed(int width) {
    return new Header(Collections.nCopies(width, ""), Source.NONE);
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
    return names.get(j).isEmpty() ? "column " + (j + 1) : Messages.safe(names.get(j), 60);
  }

  List<String> labels(int[] columns) {
    List<String> labels = new ArrayList<>();
    for (int j : columns) {
      labels.add(label(j));
    }
    return labels;
  }

  /** The column's number, with its name if it has one. */
  String describe(int j) {
    return "column " + (j + 1) + (names.get(j).isEmpty() ? "" : " (" + label(j) + ")");
  }

  /** Returns the column of this name, or else of this number from 1. */
  int find(String column, Request request) {
    String name = column.strip();
    int j = name.isEmpty() ? -1 : names.indexOf(name);
    if (j != (name.isEmpty() ? -1 : names.lastIndexOf(name))) {
      throw request.error(
          "columns "
              + (j + 1)
              + " and "
              + (names.lastIndexOf(name) + 1)
              + " are both named "
              + Messages.quote(name)
              + ". Give a number instead.");
    }
    if (j < 0 && Cells.isInteger(name) && name.length() < 10) {
      j = Integer.parseInt(name) - 1;
    }
    if (j < 0 || j >= width()) {
      throw request.error("there is no column " + Messages.quote(name) + ". " + summary());
    }
    return j;
  }

  String summary() {
    if (!named()) {
      return "The file has no header, and its columns are numbered from 1 to " + width() + ".";
    }
    List<String> labels = new ArrayList<>();
    for (int j = 0; j < width(); j++) {
      labels.add(label(j));
    }
    return "The columns, numbered from 1, are " + Messages.list(labels) + ".";
  }
}
