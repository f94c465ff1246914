package dev.leverage.spark;

import java.io.Serializable;

/** The positions of a row's features, weight and label, and whether an invalid row is an error. */
record RowLayout(int features, int weight, int label, boolean failsOnInvalid)
    implements Serializable {
  /** The position of a column that is not used. */
  static final int NONE = -1;
}
