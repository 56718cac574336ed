/* The loops for floating-point types. float16 has only casts, as it is computed in float32. */
#include "host/typed.h"
#include "ir/half.h"

#ifdef __AVX2__
#include <immintrin.h>

/* Every processor with AVX2 has these conversions. */
#define CONVERTS __attribute__((target("f16c")))
#define HALVES 8
#else
#define CONVERTS
#endif

CONVERTS CAST_LOOP(to_F32_F16)
{
    const uint16_t *halves = a;
    float *floats = result;
    int done = 0;
#ifdef HALVES
    for (; done + HALVES <= count; done += HALVES)
        _mm256_storeu_ps(floats + done,
                         _mm256_cvtph_ps(_mm_loadu_si128((const void *)(halves + done))));
#endif
    for (int i = done; i < count; i++)
        floats[i] = gpuarr_half_to_float(halves[i]);
}

CONVERTS CAST_LOOP(to_F16_F32)
{
    const float *floats = a;
    uint16_t *halves = result;
    int done = 0;
#ifdef HALVES
    for (; done + HALVES <= count; done += HALVES)
        _mm_storeu_si128((void *)(halves + done), _mm256_cvtps_ph(_mm256_loadu_ps(floats + done),
                                                                  _MM_FROUND_TO_NEAREST_INT));
#endif
    for (int i = done; i < count; i++)
        halves[i] = gpuarr_half_from_float(floats[i]);
}

CAST_LOOP(to_F16_F64)
{
    _Alignas(GPUARR_CACHE_LINE) float floats[GPUARR_BLOCK];
    for (int at = 0; at < count; at += GPUARR_BLOCK) {
        const int part = count - at < GPUARR_BLOCK ? count - at : GPUARR_BLOCK;
        for (int i = 0; i < part; i++)
            floats[i] = gpuarr_float_on_the_way_to_half(((const double *)a)[at + i]);
        to_F16_F32(part, (uint16_t *)result + at, floats, NULL, NULL);
    }
}

#define DTYPE F16
#define ELEMENT uint16_t
#define PART uint16_t
#define KIND IS_HALF
DEFINE_DETOUR(F32, F64)
#define REAL_DTYPE F32
#include "host/typed_loops.h"

#define DTYPE F32
#define ELEMENT float
#define PART float
#define KIND IS_REAL
#define FORM REAL_FORM
DEFINE_CAST(to_C64_F32, pair_of_float, (pair_of_float){x, 0})
DEFINE_DETOUR(F64, C128)
#include "host/typed_loops.h"

#define DTYPE F64
#define ELEMENT double
#define PART double
#define KIND IS_REAL
#define FORM REAL_FORM
DEFINE_CAST(to_C128_F64, pair_of_double, (pair_of_double){x, 0})
DEFINE_DETOUR(F32, C64)
#include "host/typed_loops.h"
