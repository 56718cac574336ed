/* What the host's loops are written with. */
#ifndef GPUARR_HOST_MACROS_H
#define GPUARR_HOST_MACROS_H

/* For a function that is specialised by the constants among its arguments. */
#define INLINE static inline __attribute__((always_inline))

#define UNROLL _Pragma("GCC unroll 16")
#define SIMD _Pragma("omp simd")

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/* A file that is compiled once for each instruction set adds that to the names which it defines. */
#ifndef ISA
#define ISA baseline
#endif
#define FOR_ISA(name) JOIN(name, JOIN(_, ISA))

#endif
