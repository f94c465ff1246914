// The few words in which CUDA and OpenCL C differ. Every kernel is written with these.
//
// A matrix argument is a buffer, an offset, a leading dimension and the step between the members of
// a batch. MATRIX(a) declares the four, and AT(a, i, j) is an entry of the block's own member. The
// grid's y counts the members, and its x everything else, since y stops at 65,535.
//
// A file whose kernels have TYPED names is compiled once for each precision, with `real` defined as
// double or float. TYPED(name) is then name_float64 or name_float32.
//
// The host defines BLOCK, the threads in a block: a power of two from 1 to 256.
#ifndef LEVERAGE_PORTABLE_H
#define LEVERAGE_PORTABLE_H

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef long int64;
#define KERNEL_OF(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define IN_SHARED __local
#define THREAD ((int)get_local_id(0))
#define GROUP ((int64)get_group_id(0))
#define MEMBER ((int64)get_group_id(1))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define BITS(x) as_long(x)
#define FROM_BITS(x) as_double(x)
#else
typedef long long int64;
// Unless told that two blocks on a multiprocessor are enough, ptxas spills registers to fit more.
#define KERNEL_OF(threads) extern "C" __global__ void __launch_bounds__(threads, 2)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
#define IN_SHARED
#define THREAD ((int)threadIdx.x)
#define GROUP ((int64)blockIdx.x)
#define MEMBER ((int64)blockIdx.y)
#define BARRIER() __syncthreads()
#define BITS(x) __double_as_longlong(x)
#define FROM_BITS(x) __longlong_as_double(x)
#endif

#define KERNEL KERNEL_OF(BLOCK)
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration takes none
#define MATRIX_OF(type, a) GLOBAL type *a, int64 a##_offset, int a##_ld, int64 a##_step
#define MATRIX(a) MATRIX_OF(double, a)
#define INPUT(a) MATRIX_OF(const double, a)
#define AT(a, i, j) a[a##_offset + MEMBER * a##_step + (i) + (int64)(j)*a##_ld]

// A block as a rectangle of threads. Neighbouring threads take neighbouring rows, which coalesces.
#define LANES (BLOCK < 32 ? BLOCK : 32)
#define BANDS (BLOCK / LANES)

// Kernels that take a part touch the entries with i - j >= gap: 0 for the lower triangle, 1 for
// what lies below the diagonal, and the most negative int for everything.
#define IN_PART(i, j, gap) ((i) - (j) >= (gap))

#endif
