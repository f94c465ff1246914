// CUDA's built-in words, for compiling device code as host C++. Like NVRTC it offers no C library.
#pragma once

#include "kernel.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __shared__ static __attribute__((section("stand_in_shared")))
#define __syncthreads() stand_in::barrier(__LINE__)
#define __double_as_longlong(x) __builtin_bit_cast(long long, static_cast<double>(x))
#define __longlong_as_double(x) __builtin_bit_cast(double, static_cast<long long>(x))
#define threadIdx stand_in::thread_index()
#define blockIdx stand_in::block_index()
#define blockDim stand_in::block_shape()
#define gridDim stand_in::grid_shape()

extern "C" {
double exp(double);
double log(double);
double sqrt(double);
double fma(double, double, double);

// The linker marks the section's ends.
[[gnu::weak, gnu::visibility("hidden")]] extern char __start_stand_in_shared[];
[[gnu::weak, gnu::visibility("hidden")]] extern char __stop_stand_in_shared[];
}

namespace stand_in {

template <class T> inline constexpr bool IS_POINTER = false;
template <class T> inline constexpr bool IS_POINTER<T *> = true;

template <auto function> struct Entry;

template <class... Type, void (*function)(Type...)> struct Entry<function> {
  static_assert(((sizeof(Type) <= sizeof(void *)) && ...), "a launch copies a word for each");
  static constexpr Parameter PARAMETERS[] = {{sizeof(Type), IS_POINTER<Type>}..., {}};

  // Braces evaluate from left to right, which the arguments of a call need not.
  struct Call {
    explicit Call(Type... values) { function(values...); }
  };

  [[gnu::no_sanitize_thread]] static void invoke(void **parameters) {
    Call{*static_cast<Type *>(*parameters++)...};
  }

  static constexpr Kernel describe(const char *name, unsigned most_threads) {
    return {name,
            most_threads,
            sizeof...(Type),
            PARAMETERS,
            invoke,
            __start_stand_in_shared,
            __stop_stand_in_shared};
  }
};

} // namespace stand_in

#define EXPORT_KERNEL(name, threads, blocks)                                                       \
  extern "C" const stand_in::Kernel stand_in_kernel_##name =                                       \
      stand_in::Entry<name>::describe(#name, threads);
