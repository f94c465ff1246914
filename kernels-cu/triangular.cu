// The leaves of Dense.java, for batches and for back ends without a LAPACK: triangles of order n <=
// LEAF, which the host defines, held in shared memory. The solves substitute, since multiplying by
// an inverse would lose digits on an ill-conditioned triangle.

// Cholesky, column by column: l_ij = (a_ij - sum over k < j of l_ik l_jk) / l_jj. One block, in
// which a thread keeps to its own rows. A pivot that is not positive gives NaN.
KERNEL TYPED(potrf)(int n, MATRIX_OF(real, a)) {
  SHARED real t[LEAF][LEAF + 1];
  for (int j = 0; j < n; j++) {
    for (int i = THREAD; i < n; i += BLOCK) {
      if (i >= j) {
        real rest = AT(a, i, j);
        for (int k = 0; k < j; k++) {
          rest -= t[i][k] * t[j][k];
        }
        t[i][j] = rest;
      }
    }
    BARRIER();
    for (int i = THREAD; i < n; i += BLOCK) {
      const real root =
          t[j][j] > 0 ? (real)sqrt((double)t[j][j]) : (real)FROM_BITS((int64)0x7ff8 << 48);
      if (i > j) {
        t[i][j] /= root;
        AT(a, i, j) = t[i][j];
      } else if (i == j) {
        AT(a, i, j) = root;
      }
    }
    BARRIER();
  }
}

// Solves l x = alpha b, or l' x = alpha b if backward, for count vectors b, with a thread for each.
// The vectors are the columns of b on the left, and its rows on the right. Reversing the order of
// the unknowns makes l' a lower triangle too.
KERNEL TYPED(trsm)(int n, int count, int on_left, int backward, double alpha,
                   MATRIX_OF(const real, l), MATRIX_OF(real, b)) {
  SHARED real t[LEAF][LEAF + 1];
  for (int e = THREAD; e < n * LEAF; e += BLOCK) {
    const int i = e % LEAF;
    const int j = e / LEAF;
    if (i >= j && i < n) {
      t[backward ? n - 1 - j : i][backward ? n - 1 - i : j] = AT(l, i, j);
    }
  }
  BARRIER();
  const int64 own = GROUP * BLOCK + THREAD;
  if (own < count) {
    const int start = backward ? n - 1 : 0;
    GLOBAL real *entries = on_left ? &AT(b, start, own) : &AT(b, own, start);
    const int64 step = (int64)(on_left ? 1 : b_ld) * (backward ? -1 : 1);
    real x[LEAF]; // unrolling keeps it in registers
#pragma unroll
    for (int i = 0; i < LEAF; i++) {
      x[i] = 0;
      if (i < n) {
        real rest = (real)alpha * entries[i * step];
#pragma unroll
        for (int j = 0; j < i; j++) {
          rest -= t[i][j] * x[j];
        }
        x[i] = rest / t[i][i];
        entries[i * step] = x[i];
      }
    }
  }
}

// Replaces count vectors b by alpha l b on the left, or by alpha l' b on the right, with a thread
// for each. The vectors and the order of their entries are as in trsm.
KERNEL TYPED(trmm)(int n, int count, int on_left, double alpha, MATRIX_OF(const real, l),
                   MATRIX_OF(real, b)) {
  SHARED real t[LEAF][LEAF + 1];
  for (int e = THREAD; e < n * LEAF; e += BLOCK) {
    const int i = e % LEAF;
    const int j = e / LEAF;
    if (i >= j && i < n) {
      t[on_left ? i : n - 1 - j][on_left ? j : n - 1 - i] = AT(l, i, j);
    }
  }
  BARRIER();
  const int64 own = GROUP * BLOCK + THREAD;
  if (own < count) {
    GLOBAL real *entries = on_left ? &AT(b, 0, own) : &AT(b, own, n - 1);
    const int64 step = on_left ? 1 : -(int64)b_ld;
    real x[LEAF];
#pragma unroll
    for (int i = 0; i < LEAF; i++) {
      x[i] = 0;
      if (i < n) {
        x[i] = entries[i * step];
        real sum = 0;
#pragma unroll
        for (int j = 0; j <= i; j++) {
          sum += t[i][j] * x[j];
        }
        entries[i * step] = (real)alpha * sum;
      }
    }
  }
}

// Column c of the inverse w solves l w = e_c. One block, in which a thread keeps to its own columns
// and holds each in the free half of t, as a row.
KERNEL TYPED(trtri)(int n, MATRIX_OF(real, l)) {
  SHARED real t[LEAF][LEAF + 1];
  for (int c = THREAD; c < n; c += BLOCK) {
    for (int i = c; i < n; i++) {
      t[i][c] = AT(l, i, c);
    }
  }
  BARRIER();
  for (int c = THREAD; c < n; c += BLOCK) {
    const real diagonal = 1 / t[c][c];
    AT(l, c, c) = diagonal;
    for (int i = c + 1; i < n; i++) {
      real sum = t[i][c] * diagonal;
      for (int j = c + 1; j < i; j++) {
        sum += t[i][j] * t[c][j];
      }
      t[c][i] = -sum / t[i][i];
      AT(l, i, c) = t[c][i];
    }
  }
}
