/* The table of loops for the instruction set ISA. This file is compiled once for each. */
#include "host/forms.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "host/loops.h"

#define APPLY(macro, ...) macro(__VA_ARGS__)
#define UNWRAP(...) __VA_ARGS__
#define LOGIC_FORM(logic, integer, real) UNWRAP logic
#define INTEGER_FORM(logic, integer, real) UNWRAP integer
#define REAL_FORM(logic, integer, real) UNWRAP real

#define DEFINE_CAST(name, type, expression)                                        \
    static void name(int count, void *result, const void *a, const void *b UNUSED, \
                     const void *c UNUSED)                                         \
    {                                                                              \
        SIMD for (int i = 0; i < count; i++)                                       \
        {                                                                          \
            const ELEMENT x = ((const ELEMENT *)a)[i];                             \
            ((type *)result)[i] = (expression);                                    \
        }                                                                          \
    }

#define REDUCER(state)                                                                           \
    {                                                                                            \
        sizeof(TYPED(state)), TYPED(state##_absorb), TYPED(state##_merge), TYPED(state##_finish) \
    }

#define ELEMENT uint8_t
#define UNSIGNED uint8_t
#define IS_FLOAT 0
#define FORM LOGIC_FORM
#include "host/typed_loops.h"

#define ELEMENT int32_t
#define UNSIGNED uint32_t
#define IS_FLOAT 0
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define ELEMENT int64_t
#define UNSIGNED uint64_t
#define IS_FLOAT 0
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define ELEMENT float
#define UNSIGNED uint32_t
#define IS_FLOAT 1
#define FORM REAL_FORM
#include "host/typed_loops.h"

#define ELEMENT double
#define UNSIGNED uint64_t
#define IS_FLOAT 1
#define FORM REAL_FORM
#include "host/typed_loops.h"

#if defined(__AVX512F__)
#define STREAM(to, from) _mm512_stream_si512(to, _mm512_loadu_si512(from))
typedef __m512i streamed;
#elif defined(__AVX2__)
#define STREAM(to, from) _mm256_stream_si256(to, _mm256_loadu_si256(from))
typedef __m256i streamed;
#elif defined(__SSE2__)
#define STREAM(to, from) _mm_stream_si128(to, _mm_loadu_si128(from))
typedef __m128i streamed;
#endif

static void stream(char *to, const char *from, size_t bytes)
{
    size_t done = 0;
#ifdef STREAM
    /* Part of a line would be slow to write this way. */
    const size_t head = -(uintptr_t)to % GPUARR_CACHE_LINE;
    if (head + GPUARR_CACHE_LINE <= bytes) {
        const size_t end = bytes - (bytes - head) % GPUARR_CACHE_LINE;
        if (head > 0)
            memcpy(to, from, head);
        for (done = head; done < end; done += sizeof(streamed))
            STREAM((void *)(to + done), (const void *)(from + done));
    }
#endif
    if (done < bytes)
        memcpy(to + done, from + done, bytes - done);
}

#ifndef ISA
#define ISA baseline
#endif
#define QUOTE(word) #word

const gpuarr_loops JOIN(gpuarr_loops_, ISA) = {
    .name = APPLY(QUOTE, ISA),
    .of = {&loops_uint8_t, &loops_int32_t, &loops_int64_t, &loops_float, &loops_double},
    .stream = stream,
};
