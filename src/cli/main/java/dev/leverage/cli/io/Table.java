package dev.leverage.cli.io;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The numbers of a file, by column. All are finite. */
public final class Table {
  final Header header;

  /** Where the features are in the file, from 0. */
  final int[] positions;

  private final int[] extras;
  private final double[][] columns;

  /** For each dropped row, in order, the number of rows kept above it. */
  private final double[] keptAbove;

  Table(Header header, int[] positions, int[] extras, double[][] columns, BitSet dropped) {
    this.header = header;
    this.positions = positions;
    this.extras = extras;
    this.columns = columns;
    keptAbove = new double[dropped.cardinality()];
    for (int k = 0, row = -1; k < keptAbove.length; k++) {
      row = dropped.nextSetBit(row + 1);
      keptAbove[k] = row - k;
    }
  }

  /** Returns the number of rows, not counting dropped ones. */
  public int rows() {
    return columns[positions[0]].length;
  }

  /** Returns the features' names, safe to show. One without a name is "column 3", say. */
  public List<String> featureNames() {
    return header.labels(positions);
  }

  /** Returns one array of {@link #rows} numbers for each feature. They are not copied. */
  public double[][] features() {
    return Arrays.stream(positions).mapToObj(j -> columns[j]).toArray(double[][]::new);
  }

  /** Returns the {@code k}th of the extra columns that were asked for. It is not copied. */
  public double[] extra(int k) {
    return columns[extras[k]];
  }

  /**
   * Returns the place of row {@code i} among the file's data rows, from 1, dropped ones included.
   */
  public long rowNumber(int i) {
    // No count equals i + 0.5, so the search tells how many of them are at most i.
    int droppedAbove = -Arrays.binarySearch(keptAbove, i + 0.5) - 1;
    return i + 1L + droppedAbove;
  }
}
