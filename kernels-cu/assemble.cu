// Blocks of a kernel matrix. Profile.java and OctaveTable.java define the forms and the table.

#define GAUSSIAN 0
#define HALF_INTEGER 1
#define TABULATED_LOG 2
#define CUTOFF 700.0

#define TABLE_FACTOR 0
#define TABLE_POWER 1
#define TABLE_SHIFT 2
#define TABLE_FIRST_PIECE 3
#define TABLE_PIECES 4
#define TABLE_LOGARITHMIC 5
#define TABLE_HEADER 6
#define TABLE_TERMS 12

// A thread holds OWN_ROWS x OWN_COLS squared distances in registers. The block stages DEPTH
// coordinates of its points at a time in shared memory.
#define OWN_ROWS 2
#define OWN_COLS 4
#define TILE_ROWS (LANES * OWN_ROWS)
#define TILE_COLS (BANDS * OWN_COLS)
#define DEPTH 8

// v(s), or CUTOFF past the table's end.
FUNCTION double look_up(GLOBAL const double *table, double s) {
  const int shift = (int)table[TABLE_SHIFT];
  const int64 bits = BITS(s);
  const int piece = (int)(bits >> shift) - (int)table[TABLE_FIRST_PIECE];
  if (piece < 0) {
    const double power = s > 0 ? table[TABLE_FACTOR] * exp(table[TABLE_POWER] * log(s)) : 0.0;
    return table[TABLE_LOGARITHMIC] == 0 ? power : -log(1 - power);
  }
  if (piece >= (int)table[TABLE_PIECES]) {
    return CUTOFF;
  }
  const int64 fraction = bits & (((int64)1 << shift) - 1);
  const double x = FROM_BITS((fraction << (52 - shift)) | ((int64)1023 << 52)) - 1.5;
  const int first = TABLE_HEADER + piece * TABLE_TERMS;
  double v = 0;
  for (int p = TABLE_TERMS - 1; p >= 0; p--) {
    v = v * x + table[first + p];
  }
  return v;
}

// The kernel at the squared distance s: p exp(-t).
FUNCTION double profile(int form, GLOBAL const double *table, double s) {
  double p = 1;
  double t = s / 2;
  if (form == HALF_INTEGER) {
    t = sqrt(table[0] * s);
    p = 1 + t * (table[1] + t * table[2]);
  } else if (form != GAUSSIAN) {
    t = look_up(table, s);
    if (form != TABULATED_LOG) {
      return t < CUTOFF ? 1 - t : 0.0;
    }
  }
  return t < CUTOFF ? p * exp(-t) : 0.0;
}

// out(i, j) = a_i b_j (k(x_i, y_j) + least), where column d of x and y holds a and b.
KERNEL assemble(int rows, int cols, int d, int gap, int form, double least, INPUT(inverse_scales),
                INPUT(tables), INPUT(x), INPUT(y), MATRIX(out)) {
  SHARED double xs[DEPTH][TILE_ROWS];
  SHARED double ys[DEPTH][TILE_COLS];
  const int height = TILE_ROWS;
  const int width = TILE_COLS;
  const int64 tiles_down = ((int64)rows + height - 1) / height;
  const int64 top = GROUP % tiles_down * height;
  const int64 left = GROUP / tiles_down * width;
  if (!IN_PART(top + height - 1, left, gap)) {
    return; // the whole block leaves, so none of it waits at a barrier
  }
  const int lane = THREAD % LANES;
  const int band = THREAD / LANES;

  double s[OWN_ROWS][OWN_COLS] = {{0}};
  for (int first = 0; first < d; first += DEPTH) {
    const int depth = d - first < DEPTH ? d - first : DEPTH;
    for (int e = THREAD; e < depth * TILE_ROWS; e += BLOCK) {
      const int64 i = top + e % TILE_ROWS;
      xs[e / TILE_ROWS][e % TILE_ROWS] = i < rows ? AT(x, i, first + e / TILE_ROWS) : 0.0;
    }
    for (int e = THREAD; e < depth * TILE_COLS; e += BLOCK) {
      const int64 j = left + e % TILE_COLS;
      ys[e / TILE_COLS][e % TILE_COLS] = j < cols ? AT(y, j, first + e / TILE_COLS) : 0.0;
    }
    BARRIER();
    for (int c = 0; c < depth; c++) {
      const double inverse_scale = AT(inverse_scales, first + c, 0);
#pragma unroll
      for (int u = 0; u < OWN_ROWS; u++) {
#pragma unroll
        for (int v = 0; v < OWN_COLS; v++) {
          // Subtracting before scaling keeps every digit of offset data.
          const double step = (xs[c][lane + u * LANES] - ys[c][band + v * BANDS]) * inverse_scale;
          s[u][v] += step * step;
        }
      }
    }
    BARRIER();
  }

  GLOBAL const double *table = &AT(tables, 0, 0);
#pragma unroll
  for (int u = 0; u < OWN_ROWS; u++) {
#pragma unroll
    for (int v = 0; v < OWN_COLS; v++) {
      const int64 i = top + (lane + u * LANES);
      const int64 j = left + (band + v * BANDS);
      if (i < rows && j < cols && IN_PART(i, j, gap)) {
        AT(out, i, j) = AT(x, i, d) * AT(y, j, d) * (profile(form, table, s[u][v]) + least);
      }
    }
  }
}
