package dev.leverage.cli.io;

import java.util.List;

/** The numbers of a file, by column. All are finite. */
public final class Table {
  private final Header header;
  private final Selection.Choice choice;
  private final double[][] features;
  private final double[][] extras;

  /** For each dropped row, in order, the number of rows kept above it. */
  private final int[] keptAbove;

  Table(
      Header header,
      Selection.Choice choice,
      double[][] features,
      double[][] extras,
      int[] keptAbove) {
    this.header = header;
    this.choice = choice;
    this.features = features;
    this.extras = extras;
    this.keptAbove = keptAbove;
  }

  /** Returns a table with the same features and no rows. */
  Table withoutRows() {
    return new Table(header, choice, new double[features.length][0], new double[0][], new int[0]);
  }

  /** Returns the number of rows, not counting dropped ones. */
  public int rows() {
    return features[0].length;
  }

  /** Returns the features' names, safe to show. One without a name is "column 3", say. */
  public List<String> featureNames() {
    return header.labels(choice.features());
  }

  /** Returns one array of {@link #rows} numbers for each feature. They are not copied. */
  public double[][] features() {
    return features;
  }

  /** Returns the {@code k}th of the extra columns that were asked for. It is not copied. */
  public double[] extra(int k) {
    return extras[k];
  }

  /**
   * Returns the place of row {@code i} among the file's data rows, from 1, dropped ones included.
   */
  public long rowNumber(int i) {
    int low = 0;
    int high = keptAbove.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (keptAbove[middle] <= i) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return i + 1L + low;
  }

  Header header() {
    return header;
  }

  Selection.Choice choice() {
    return choice;
  }
}
