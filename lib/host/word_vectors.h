/* Vectors of words of WORD_BITS, in the instruction set that is being compiled for. Without one, a
 * vector is a single word. Each set defines:
 *
 *     load_some, store_some   move the first `count` lanes, which may be none or all
 *     lesser, greater         compare lane by lane
 *     swap_lanes              gives lane i what lane i ^ `bits` had
 *     order_lanes             orders each such pair, the greater to the lane with bit `high` set
 *     split                   stores the words up to a pivot from `left` on, in their order, and
 *                             the rest so as to end at `right`. It may spoil a vector's worth at
 *                             each, unless those are the same, and returns how many went left */
#ifndef GPUARR_HOST_WORD_VECTORS_H
#define GPUARR_HOST_WORD_VECTORS_H

#include <stdint.h>
#include <string.h>

#include "host/macros.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if WORD_BITS == 32
typedef uint32_t word;
#else
typedef uint64_t word;
#endif

#if defined(__AVX512F__)

#define LANES (512 / WORD_BITS)
typedef __m512i vector;

#if WORD_BITS == 32
#define WIDE(name) _mm512_##name##32
#define IS_AT_MOST _mm512_cmple_epu32_mask
#define LANE_NUMBERS _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
typedef __mmask16 lane_mask;
typedef int32_t signed_word;
#else
#define WIDE(name) _mm512_##name##64
#define IS_AT_MOST _mm512_cmple_epu64_mask
#define LANE_NUMBERS _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7)
typedef __mmask8 lane_mask;
typedef int64_t signed_word;
#endif

INLINE vector splat(word value)
{
    return WIDE(set1_epi)((signed_word)value);
}

INLINE lane_mask first_lanes(int count)
{
    return (lane_mask)((1U << count) - 1);
}

INLINE vector load_some(const word *from, int count, word filler)
{
    return WIDE(mask_loadu_epi)(splat(filler), first_lanes(count), from);
}

INLINE void store_some(word *to, int count, vector v)
{
    WIDE(mask_storeu_epi)(to, first_lanes(count), v);
}

INLINE vector lesser(vector a, vector b)
{
    return WIDE(min_epu)(a, b);
}

INLINE vector greater(vector a, vector b)
{
    return WIDE(max_epu)(a, b);
}

INLINE vector swap_lanes(vector v, int bits)
{
    return WIDE(permutexvar_epi)(LANE_NUMBERS ^ splat((word)bits), v);
}

INLINE vector order_lanes(vector v, int bits, int high)
{
    const vector other = swap_lanes(v, bits);
    const lane_mask uppers = (lane_mask)(0xFFFFU / ((1U << high) + 1) << high);
    return WIDE(mask_max_epu)(lesser(v, other), uppers, v, other);
}

/* Compressing straight to memory takes hundreds of cycles on some processors. */
INLINE int split(vector v, vector pivot, word *left, word *right)
{
    const lane_mask is_low = IS_AT_MOST(v, pivot);
    const int lows = __builtin_popcount(is_low);
    _mm512_storeu_si512(left, WIDE(mask_compress_epi)(v, is_low, v));
    store_some(right - LANES + lows, LANES - lows,
               WIDE(mask_compress_epi)(v, (lane_mask)~is_low, v));
    return lows;
}

#elif defined(__AVX2__)

/* These work on the eight 32-bit parts of a vector, of which a word has one or two. */
#define LANES (256 / WORD_BITS)
#define PARTS (WORD_BITS / 32)
#define PART_NUMBERS _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)
typedef __m256i vector;
typedef word lanes __attribute__((vector_size(sizeof(vector))));

INLINE vector splat(word value)
{
    return (vector)((lanes){0} + value);
}

INLINE vector first_lanes(int count)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count * PARTS), PART_NUMBERS);
}

INLINE vector load_some(const word *from, int count, word filler)
{
    const vector mask = first_lanes(count);
    return _mm256_maskload_epi32((const int *)from, mask) | (splat(filler) & ~mask);
}

INLINE void store_some(word *to, int count, vector v)
{
    _mm256_maskstore_epi32((int *)to, first_lanes(count), v);
}

INLINE vector is_above(vector a, vector b)
{
    return (vector)((lanes)a > (lanes)b);
}

INLINE vector lesser(vector a, vector b)
{
    return PARTS == 1 ? _mm256_min_epu32(a, b) : _mm256_blendv_epi8(a, b, is_above(a, b));
}

INLINE vector greater(vector a, vector b)
{
    return PARTS == 1 ? _mm256_max_epu32(a, b) : _mm256_blendv_epi8(b, a, is_above(a, b));
}

INLINE vector swap_lanes(vector v, int bits)
{
    return _mm256_permutevar8x32_epi32(v, PART_NUMBERS ^ _mm256_set1_epi32(bits * PARTS));
}

INLINE vector order_lanes(vector v, int bits, int high)
{
    const vector other = swap_lanes(v, bits);
    const vector bit = _mm256_set1_epi32(high * PARTS);
    return _mm256_blendv_epi8(lesser(v, other), greater(v, other),
                              _mm256_cmpeq_epi32(PART_NUMBERS & bit, bit));
}

/* For each set of parts that go right, a nibble for each place: the part that goes there. */
#define ONES(bits) ((unsigned)__builtin_popcount(bits))
#define PLACE(set, i) ((set) >> (i)&1 ? 8 - ONES((set) >> (i)) : (i)-ONES((set) % (1 << (i))))
#define PART(set, i) (i##U << 4 * PLACE(set, i) % 32)
#define ORDER(set)                                                                             \
    (PART(set, 1) | PART(set, 2) | PART(set, 3) | PART(set, 4) | PART(set, 5) | PART(set, 6) | \
     PART(set, 7))
#define ORDERS_4(set) ORDER(set), ORDER((set) + 1), ORDER((set) + 2), ORDER((set) + 3)
#define ORDERS_16(set) ORDERS_4(set), ORDERS_4((set) + 4), ORDERS_4((set) + 8), ORDERS_4((set) + 12)
#define ORDERS_64(set) \
    ORDERS_16(set), ORDERS_16((set) + 16), ORDERS_16((set) + 32), ORDERS_16((set) + 48)

INLINE int split(vector v, vector pivot, word *left, word *right)
{
    static const uint32_t orders[] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};
    const unsigned highs = (unsigned)_mm256_movemask_ps((__m256)is_above(v, pivot));
    const vector order = _mm256_srlv_epi32(_mm256_set1_epi32((int)orders[highs]),
                                           _mm256_slli_epi32(PART_NUMBERS, 2));
    const vector parted = _mm256_permutevar8x32_epi32(v, order);
    memcpy(left, &parted, sizeof parted);
    memcpy(right - LANES, &parted, sizeof parted);
    return LANES - (int)(ONES(highs) / PARTS);
}

#else

#define LANES 1
typedef word vector;

INLINE vector splat(word value)
{
    return value;
}

INLINE vector load_some(const word *from, int count, word filler)
{
    return *(count ? from : &filler);
}

INLINE void store_some(word *to, int count, vector v)
{
    if (count)
        *to = v;
}

INLINE vector lesser(vector a, vector b)
{
    return a < b ? a : b;
}

INLINE vector greater(vector a, vector b)
{
    return a ^ b ^ lesser(a, b); /* a second comparison would tempt the compiler to branch */
}

#define swap_lanes(v, bits) (v)
#define order_lanes(v, bits, high) (v)

INLINE int split(vector v, vector pivot, word *left, word *right)
{
    *left = right[-1] = v;
    return v <= pivot;
}

#endif

INLINE vector load(const word *from)
{
    vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

#endif
