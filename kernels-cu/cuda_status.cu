// Turns cuSOLVER's verdict into a NaN on the diagonal, so that the host need not wait to read it.
// The first bytes of info are an int: 0, or the order of the first minor that is not positive.
// CUDA 12.0.0 misses some breakdowns, so the pivots are looked at too. One block.
KERNEL TYPED(mark_failed_pivot)(int n, INPUT(info), MATRIX_OF(real, a)) {
  const int order = *(const int *)&AT(info, 0, 0);
  const int failed = order >= 0 && order <= n ? order - 1 : 0;
  for (int i = THREAD; i < n; i += BLOCK) {
    if (i == failed || AT(a, i, i) <= 0) {
      AT(a, i, i) = (real)FROM_BITS(0x7ff8000000000000LL);
    }
  }
}
