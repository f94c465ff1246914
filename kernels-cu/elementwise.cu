// Operations on each entry of a matrix by itself, with one thread for each.

KERNEL fill(int rows, int cols, double value, MATRIX(a)) {
  const int64 entry = GROUP * BLOCK + THREAD;
  if (entry < (int64)rows * cols) {
    AT(a, entry % rows, entry / rows) = value;
  }
}

KERNEL add(int rows, int cols, double value, MATRIX(a)) {
  const int64 entry = GROUP * BLOCK + THREAD;
  if (entry < (int64)rows * cols) {
    AT(a, entry % rows, entry / rows) += value;
  }
}
