// One kernel source, compiled for each vector path. Include this first: it also stops the
// compiler from fusing multiplies with adds, which would change the last bits between paths.
// For the same reason, vectorise across independent outputs and never use a SIMD reduction.
#pragma once

#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "tree-vectorize", "peel-loops", "no-trapping-math")
#endif

#include <stddef.h>

typedef enum { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 } simd_path;

simd_path simd_current(void);

// Switches to `wanted`, or to the best path below it that this processor has.
void simd_select(simd_path wanted);

// A kernel and all that it calls in its hot loops are SIMD_INLINE, to take the caller's path.
#define SIMD_INLINE static inline __attribute__((always_inline))

// Put before a loop whose iterations are independent.
#ifdef _OPENMP
#define SIMD_LOOP _Pragma("omp simd")
#elif defined(__clang__)
#define SIMD_LOOP
#else
#define SIMD_LOOP _Pragma("GCC ivdep")
#endif

SIMD_INLINE void add_multiple(double *sum, double factor, const double *x, ptrdiff_t n) {
  SIMD_LOOP for (ptrdiff_t i = 0; i < n; i++) sum[i] += factor * x[i];
}

// Defines `void name parameters`, which runs `kernel arguments` on the current path. For a
// static function, declare it so beforehand. MinGW misaligns AVX spills, so Windows is portable.
#if defined(__x86_64__) && !defined(_WIN32)
#define SIMD_X86 1
#define SIMD_DISPATCH(name, kernel, parameters, arguments)                                         \
  __attribute__((target("avx2,fma"))) static void name##_avx2 parameters { kernel arguments; }     \
  __attribute__((target("avx512f,avx512dq,avx512vl"))) static void name##_avx512 parameters {      \
    kernel arguments;                                                                              \
  }                                                                                                \
  void name parameters {                                                                           \
    if (simd_current() == SIMD_AVX512)                                                             \
      name##_avx512 arguments;                                                                     \
    else if (simd_current() == SIMD_AVX2)                                                          \
      name##_avx2 arguments;                                                                       \
    else                                                                                           \
      kernel arguments;                                                                            \
  }
#else
#define SIMD_DISPATCH(name, kernel, parameters, arguments)                                         \
  void name parameters { kernel arguments; }
#endif
