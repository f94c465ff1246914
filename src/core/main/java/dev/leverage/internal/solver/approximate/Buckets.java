package dev.leverage.internal.solver.approximate;

import java.util.Arrays;

/**
 * Indices sorted by a small key: those with key b are order[starts[b]] to order[starts[b + 1] - 1].
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
record Buckets(int[] order, int[] starts) {
  static Buckets of(int[] keys, int count) {
    int[] starts = new int[count + 1];
    for (int key : keys) {
      starts[key + 1]++;
    }
    for (int b = 0; b < count; b++) {
      starts[b + 1] += starts[b];
    }
    int[] ends = starts.clone();
    int[] order = new int[keys.length];
    for (int i = 0; i < keys.length; i++) {
      order[ends[keys[i]]++] = i;
    }
    return new Buckets(order, starts);
  }

  int count() {
    return starts.length - 1;
  }

  int size(int key) {
    return starts[key + 1] - starts[key];
  }

  int[] members(int key) {
    return Arrays.copyOfRange(order, starts[key], starts[key + 1]);
  }
}
