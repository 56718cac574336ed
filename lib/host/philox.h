/* The loops of Philox4x32-10, for the instruction set that this file is compiled with. A block is
 * 128 bits: four words, or two pairs of them. Elements that follow one another share its work. */
#ifndef GPUARR_HOST_PHILOX_H
#define GPUARR_HOST_PHILOX_H

#include <string.h>

#include "host/loops.h"
#include "host/macros.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* The 64-bit products of the lanes' low halves. Compilers do not find this instruction. */
#if defined(__AVX512F__)
typedef uint64_t philox_lanes __attribute__((vector_size(64)));
#define WIDE_PRODUCT(x, y) ((philox_lanes)_mm512_mul_epu32((__m512i)(x), (__m512i)(y)))
#elif defined(__AVX2__)
typedef uint64_t philox_lanes __attribute__((vector_size(32)));
#define WIDE_PRODUCT(x, y) ((philox_lanes)_mm256_mul_epu32((__m256i)(x), (__m256i)(y)))
#elif defined(__SSE2__)
typedef uint64_t philox_lanes __attribute__((vector_size(16)));
#define WIDE_PRODUCT(x, y) ((philox_lanes)_mm_mul_epu32((__m128i)(x), (__m128i)(y)))
#else
typedef uint64_t philox_lanes;
#define WIDE_PRODUCT(x, y) (((x)&UINT32_MAX) * ((y)&UINT32_MAX))
#endif

#define IN_EVERY_LANE(x) ((philox_lanes){0} + (uint64_t)(x))

enum {
    PHILOX_ROUNDS = 10,
    PHILOX_LANES = sizeof(philox_lanes) / sizeof(uint64_t),
    PHILOX_CHAINS = 4, /* vectors in flight, as each round waits for the last */
    PHILOX_BATCH = PHILOX_CHAINS * PHILOX_LANES
};

/* Blocks, as their first pairs and their second. */
typedef struct philox_blocks {
    _Alignas(GPUARR_CACHE_LINE) uint64_t low[GPUARR_BLOCK], high[GPUARR_BLOCK];
} philox_blocks;

/* Replaces the first `count` numbers in blocks->low with their blocks. Each word is the low half of
 * a lane, whose high half nothing reads. */
static void philox_encipher(philox_blocks *blocks, int count, uint64_t seed, uint64_t stream)
{
    for (int i = count; i % PHILOX_BATCH != 0; i++)
        blocks->low[i] = 0;
    for (int at = 0; at < count; at += PHILOX_BATCH) {
        philox_lanes x[PHILOX_CHAINS][4];
#pragma GCC unroll 4
        for (int k = 0; k < PHILOX_CHAINS; k++) {
            philox_lanes number;
            memcpy(&number, &blocks->low[at + k * PHILOX_LANES], sizeof number);
            x[k][0] = number;
            x[k][1] = number >> 32;
            x[k][2] = IN_EVERY_LANE(stream);
            x[k][3] = IN_EVERY_LANE(stream >> 32);
        }
#pragma GCC unroll 10
        for (uint64_t round = 0; round < PHILOX_ROUNDS; round++) {
#pragma GCC unroll 4
            for (int k = 0; k < PHILOX_CHAINS; k++) {
                const philox_lanes first = WIDE_PRODUCT(x[k][0], IN_EVERY_LANE(0xD2511F53));
                const philox_lanes second = WIDE_PRODUCT(x[k][2], IN_EVERY_LANE(0xCD9E8D57));
                x[k][0] = second >> 32 ^ x[k][1] ^ (seed + round * 0x9E3779B9);
                x[k][1] = second;
                x[k][2] = first >> 32 ^ x[k][3] ^ ((seed >> 32) + round * 0xBB67AE85);
                x[k][3] = first;
            }
        }
#pragma GCC unroll 4
        for (int k = 0; k < PHILOX_CHAINS; k++) {
            const philox_lanes low = (x[k][0] & UINT32_MAX) | x[k][1] << 32;
            const philox_lanes high = (x[k][2] & UINT32_MAX) | x[k][3] << 32;
            memcpy(&blocks->low[at + k * PHILOX_LANES], &low, sizeof low);
            memcpy(&blocks->high[at + k * PHILOX_LANES], &high, sizeof high);
        }
    }
}

/* One of the 2 or 4 `parts` of a block. */
static inline uint64_t philox_part(uint64_t low, uint64_t high, uint64_t part, uint64_t parts)
{
    const uint64_t pair = part < parts / 2 ? low : high;
    return parts == 2 ? pair : (part % 2 ? pair >> 32 : pair & UINT32_MAX);
}

static inline bool philox_is_run(int count, const uint64_t *places)
{
    uint64_t strays = 0;
    uint64_t next = places[0];
    for (int i = 0; i < count; i++)
        strays |= places[i] ^ next++;
    return strays == 0;
}

/* The parts at up to GPUARR_BLOCK places. Inlined with each number of `parts`. */
INLINE void philox_parts(int count, uint64_t *result, const uint64_t *places, int parts,
                         uint64_t seed, uint64_t stream)
{
    philox_blocks blocks;
    if (!philox_is_run(count, places)) {
        for (int i = 0; i < count; i++)
            blocks.low[i] = places[i] / parts;
        philox_encipher(&blocks, count, seed, stream);
        for (int i = 0; i < count; i++)
            result[i] = philox_part(blocks.low[i], blocks.high[i], places[i] % parts, parts);
        return;
    }
    const int skipped = (int)(places[0] % parts);
    const int needed = (skipped + count + parts - 1) / parts;
    uint64_t number = places[0] / parts;
    for (int i = 0; i < needed; i++)
        blocks.low[i] = number++;
    philox_encipher(&blocks, needed, seed, stream);

    /* Whole blocks go straight to the result. */
    _Alignas(GPUARR_CACHE_LINE) uint64_t spare[GPUARR_BLOCK + 4];
    uint64_t *restrict run = needed * parts == count ? result : spare;
    for (int i = 0; i < needed; i++)
#pragma GCC unroll 4
        for (int part = 0; part < parts; part++)
            run[i * parts + part] = philox_part(blocks.low[i], blocks.high[i], part, parts);
    if (needed * parts != count)
        memcpy(result, run + skipped, (size_t)count * sizeof *run);
}

static void philox_word(int count, uint64_t *result, const uint64_t *places, const uint64_t *seed,
                        const uint64_t *stream)
{
    philox_parts(count, result, places, 4, *seed, *stream);
}

static void philox_pair(int count, uint64_t *result, const uint64_t *places, const uint64_t *seed,
                        const uint64_t *stream)
{
    philox_parts(count, result, places, 2, *seed, *stream);
}

#endif
