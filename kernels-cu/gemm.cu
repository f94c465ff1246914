// Matrix products, for batches and for back ends without a BLAS. The host defines the shape.
//
// A block computes a square of side GEMM_TILE, and stages GEMM_DEPTH terms of its sums at a time in
// shared memory. A thread holds GEMM_PACKS x GEMM_COLS packs of that square in registers. A pack is
// GEMM_WIDTH neighbouring rows: one on a GPU, and a vector of eight on a CPU.

#define GEMM_LANES (GEMM_TILE / (GEMM_PACKS * GEMM_WIDTH))
#define GEMM_THREADS (GEMM_LANES * (GEMM_TILE / GEMM_COLS))
// The padding spreads the writes of a transposed operand over the banks.
#define GEMM_PITCH (GEMM_TILE + GEMM_WIDTH)

#if GEMM_WIDTH == 1
#define pack real
#define LOAD_PACK(from) (*(from))
#define STORE_PACK(value, to) (*(to) = (value))
#else
#define JOIN(a, b) a##b
#define EIGHT_OF(type) JOIN(type, 8)
#define pack EIGHT_OF(real)
#define LOAD_PACK(from) vload8(0, from)
#define STORE_PACK(value, to) vstore8(value, 0, to)
#endif

// to(i, p) = from(i, p), or from(p, i) if flipped, for i < count and p < depth, and 0 elsewhere.
// Either way, neighbouring threads read neighbouring addresses.
FUNCTION void TYPED(stage_operand)(IN_SHARED real *to, GLOBAL const real *from, int64 ld,
                                   int flipped, int count, int depth) {
  for (unsigned e = THREAD * GEMM_WIDTH; e < GEMM_TILE * GEMM_DEPTH;
       e += GEMM_THREADS * GEMM_WIDTH) {
    const int i = (int)(flipped ? e / GEMM_DEPTH : e % GEMM_TILE);
    const int p = (int)(flipped ? e % GEMM_DEPTH : e / GEMM_TILE);
    IN_SHARED real *run = to + (p * GEMM_PITCH + i);
    if (!flipped && i + GEMM_WIDTH <= count && p < depth) {
      *(IN_SHARED pack *)run = LOAD_PACK(from + i + p * ld);
    } else if (flipped && i < count && p + GEMM_WIDTH <= depth) {
#pragma unroll
      for (int w = 0; w < GEMM_WIDTH; w++) {
        run[(int64)w * GEMM_PITCH] = from[p + w + i * ld];
      }
    } else if (flipped) {
      for (int w = 0; w < GEMM_WIDTH; w++) {
        run[(int64)w * GEMM_PITCH] = i < count && p + w < depth ? from[p + w + i * ld] : 0;
      }
    } else {
      for (int w = 0; w < GEMM_WIDTH; w++) {
        run[w] = i + w < count && p < depth ? from[i + w + p * ld] : 0;
      }
    }
  }
}

// c = alpha op(a) op(b) + beta c. With gap = 0, c is square and only its lower tiles have blocks.
KERNEL_OF(GEMM_THREADS)
TYPED(gemm)
(int rows, int cols, int terms, int transpose_a, int transpose_b, int gap, double alpha,
 double beta, MATRIX_OF(const real, a), MATRIX_OF(const real, b), MATRIX_OF(real, c)) {
  // Steps alternate between two stages, so one barrier a step is enough. That also keeps PoCL from
  // hoisting every address out of the loop and storing it for each thread.
  SHARED pack stages[2][2][GEMM_DEPTH * GEMM_PITCH / GEMM_WIDTH];
  // Row r of a triangle of tiles starts at block r (r + 1) / 2.
  const int64 r = (int64)((sqrt(8.0 * GROUP + 2) - 1) / 2);
  const int64 tiles_down = ((int64)rows + GEMM_TILE - 1) / GEMM_TILE;
  const int64 top = (gap == 0 ? r : GROUP % tiles_down) * GEMM_TILE;
  const int64 left = (gap == 0 ? GROUP - r * (r + 1) / 2 : GROUP / tiles_down) * GEMM_TILE;
  const int height = (int)(rows - top);
  const int width = (int)(cols - left);
  const int row = THREAD % GEMM_LANES * GEMM_WIDTH;
  const int col = THREAD / GEMM_LANES * GEMM_COLS;

  pack sums[GEMM_COLS][GEMM_PACKS];
#pragma unroll
  for (int v = 0; v < GEMM_COLS; v++) {
#pragma unroll
    for (int u = 0; u < GEMM_PACKS; u++) {
      sums[v][u] = 0;
    }
  }
  for (int64 first = 0; first < terms; first += GEMM_DEPTH) {
    const int depth = (int)(terms - first);
    IN_SHARED real *as = (IN_SHARED real *)stages[first / GEMM_DEPTH & 1][0];
    IN_SHARED real *bs = (IN_SHARED real *)stages[first / GEMM_DEPTH & 1][1];
    TYPED(stage_operand)
    (as, transpose_a ? &AT(a, first, top) : &AT(a, top, first), a_ld, transpose_a, height, depth);
    TYPED(stage_operand)
    (bs, transpose_b ? &AT(b, left, first) : &AT(b, first, left), b_ld, !transpose_b, width, depth);
    BARRIER();
    if (row < height && col < width) {
      IN_SHARED const pack *own_as = (IN_SHARED const pack *)(as + row);
      IN_SHARED const real *own_bs = bs + col;
#pragma unroll
      for (int p = 0; p < GEMM_DEPTH; p++) {
#pragma unroll
        for (int u = 0; u < GEMM_PACKS; u++) {
          const pack x = own_as[p * (GEMM_PITCH / GEMM_WIDTH) + u * GEMM_LANES];
#pragma unroll
          for (int v = 0; v < GEMM_COLS; v++) {
            sums[v][u] += x * own_bs[p * GEMM_PITCH + v];
          }
        }
      }
    }
  }

#pragma unroll
  for (int v = 0; v < GEMM_COLS; v++) {
#pragma unroll
    for (int u = 0; u < GEMM_PACKS; u++) {
      real products[GEMM_WIDTH];
      STORE_PACK((real)alpha * sums[v][u], products);
      const int64 start = top + (row + u * GEMM_LANES * GEMM_WIDTH);
      const int64 j = left + col + v;
      for (int w = 0; w < GEMM_WIDTH && start + w < rows && j < cols; w++) {
        const int64 i = start + w;
        if (IN_PART(i, j, gap)) {
          AT(c, i, j) = beta == 0 ? products[w] : products[w] + (real)beta * AT(c, i, j);
        }
      }
    }
  }
}
