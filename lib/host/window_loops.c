/* The table of loops for sliding windows. This file is compiled once for each instruction set. */
#include "host/window_loops.h"

#include "base/arith.h"
#include "host/typed.h"

#if defined(__AVX512F__)
#define REGISTER_BYTES 64
#elif defined(__AVX2__)
#define REGISTER_BYTES 32
#else
#define REGISTER_BYTES 16
#endif

#define DTYPE F32
#define KIND IS_REAL
#define ELEMENT float
#define ORDERED float
#define LOWEST (-INFINITY)
#include "host/typed_windows.h"

#define DTYPE F64
#define KIND IS_REAL
#define ELEMENT double
#define ORDERED double
#define LOWEST (-INFINITY)
#include "host/typed_windows.h"

#define DTYPE I32
#define KIND IS_INTEGRAL
#define ELEMENT uint32_t
#define ORDERED int32_t
#define LOWEST INT32_MIN
#include "host/typed_windows.h"

#define DTYPE I64
#define KIND IS_INTEGRAL
#define ELEMENT uint64_t
#define ORDERED int64_t
#define LOWEST INT64_MIN
#include "host/typed_windows.h"

const gpuarr_window_loops *const FOR_ISA(gpuarr_window_loops)[GPUARR_DTYPE_COUNT] = {
    [GPUARR_F32] = &loops_F32,
    [GPUARR_F64] = &loops_F64,
    [GPUARR_I32] = &loops_I32,
    [GPUARR_I64] = &loops_I64,
};
