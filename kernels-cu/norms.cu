// Sums of squares, always in float64. Each sum has one owner and a fixed order, so results repeat
// bit for bit.

// A block takes LANES rows, and each of its bands every BANDS-th column.
KERNEL TYPED(add_row_squares)(int rows, int cols, int gap, MATRIX_OF(const real, a), MATRIX(sums)) {
  SHARED double partial[BLOCK];
  const int64 i = GROUP * LANES + THREAD % LANES;
  double sum = 0;
  if (i < rows) {
    // The part's end is known beforehand, so that several loads can be in flight at once.
    const int64 end = IN_PART(i, cols, gap) ? cols : i - gap + 1;
#pragma unroll 4
    for (int64 j = THREAD / LANES; j < end; j += BANDS) {
      const double entry = AT(a, i, j);
      sum += entry * entry;
    }
  }
  partial[THREAD] = sum;
  BARRIER();
  if (THREAD < LANES && i < rows) {
    for (int band = 1; band < BANDS; band++) {
      sum += partial[THREAD + band * LANES];
    }
    AT(sums, i, 0) += sum;
  }
}

// Each band of a block takes one column, and its lanes every LANES-th row.
KERNEL TYPED(add_column_squares)(int rows, int cols, int gap, MATRIX_OF(const real, a),
                                 MATRIX(sums)) {
  SHARED double partial[BLOCK];
  const int64 j = GROUP * BANDS + THREAD / LANES;
  double sum = 0;
  if (j < cols) {
    const int64 first = IN_PART(0, j, gap) ? 0 : j + gap;
#pragma unroll 4
    for (int64 i = first + THREAD % LANES; i < rows; i += LANES) {
      const double entry = AT(a, i, j);
      sum += entry * entry;
    }
  }
  partial[THREAD] = sum;
  BARRIER();
  if (THREAD % LANES == 0 && j < cols) {
    for (int lane = 1; lane < LANES; lane++) {
      sum += partial[THREAD + lane];
    }
    AT(sums, j, 0) += sum;
  }
}
