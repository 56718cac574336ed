/* The table of loops for the instruction set ISA. This file is compiled once for each. */
#include "host/fft_plan.h"
#include "host/sorter.h"
#include "host/typed.h"
#include "host/window_loops.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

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

static void ramp(int64_t *to, int count, int64_t first, int64_t step)
{
    for (int i = 0; i < count; i++, first += step)
        to[i] = first;
}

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

#define QUOTE(word) #word
#define ROW(dtype) [GPUARR_##dtype] = &LOOPS(dtype) /* NOLINT(bugprone-macro-parentheses) */

const gpuarr_loops FOR_ISA(gpuarr_loops) = {
    .name = APPLY(QUOTE, ISA),
    .of = {ROW(BOOL), ROW(I8), ROW(I16), ROW(I32), ROW(I64), ROW(U8), ROW(U16), ROW(U32), ROW(U64),
           ROW(F16), ROW(F32), ROW(F64), ROW(C64), ROW(C128)},
    .ramp = ramp,
    .stream = stream,
    .fft32 = &FOR_ISA(gpuarr_fft32),
    .fft64 = &FOR_ISA(gpuarr_fft64),
    .sorter32 = &FOR_ISA(gpuarr_sorter32),
    .sorter64 = &FOR_ISA(gpuarr_sorter64),
    .windows = FOR_ISA(gpuarr_window_loops),
};
