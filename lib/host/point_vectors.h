/* Vectors of real numbers of REAL_BITS, in the instruction set that is being compiled for, and
 * points: complex numbers with a vector for each part. */
#ifndef GPUARR_HOST_POINT_VECTORS_H
#define GPUARR_HOST_POINT_VECTORS_H

#include <stdint.h>

#include "host/macros.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BITS 512
#define WIDE(name) SUFFIXED(_mm512_##name)
#elif defined(__AVX2__)
#define VECTOR_BITS 256
#define WIDE(name) SUFFIXED(_mm256_##name)
#else
#define VECTOR_BITS 128
#endif

#if REAL_BITS == 32
typedef float real;
typedef int32_t lane_number;
#define SUFFIXED(name) name##_ps
#else
typedef double real;
typedef int64_t lane_number;
#define SUFFIXED(name) name##_pd
#endif

#define LANES (VECTOR_BITS / REAL_BITS)

/* It may lie wherever a real number does. */
typedef real vector __attribute__((vector_size(VECTOR_BITS / 8), aligned(sizeof(real)), may_alias));
typedef lane_number lane_numbers __attribute__((vector_size(VECTOR_BITS / 8)));

typedef struct point {
    vector re, im;
} point;

/* f(0), f(1) and so on. */
#if LANES == 2
#define EACH_LANE(f) f(0), f(1)
#elif LANES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f)                                                                               \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#endif

/* Gives lane i what lane f(i) has of `a` and `b` end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (lane_numbers){EACH_LANE(f)})
#endif

#define SAME(i) (i)
#define FIRST(i) 0
#define BACKWARDS(i) (LANES - 1 - (i))
#define EVENS(i) (2 * (i))
#define ZIP_FRONTS(i) ((i) / 2 + (i) % 2 * LANES)
#define ZIP_BACKS(i) (ZIP_FRONTS(i) + LANES / 2)

/* Shuffles are several times cheaper if they keep within blocks of 128 bits, or move them whole. */
#define BLOCK (128 / REAL_BITS)
#define BLOCK_OF(i) ((i) / BLOCK * BLOCK)
#define NEAR_FRONTS(i) (BLOCK_OF(i) + ZIP_FRONTS((i) % BLOCK))
#define NEAR_BACKS(i) (NEAR_FRONTS(i) + BLOCK / 2)
#define NEAR_EVENS(i) (BLOCK_OF(i) + 2 * (i) % BLOCK + (i) % BLOCK / (BLOCK / 2) * LANES)
#define NEAR_ODDS(i) (NEAR_EVENS(i) + 1)
#define EVEN_BLOCKS(i) (BLOCK_OF(i) + (i))
#define ODD_BLOCKS(i) (EVEN_BLOCKS(i) + BLOCK)

/* So the lanes of a point are not in order. This is the number that lane i has. */
#define NUMBER_IN(i) (NEAR_EVENS(i) / 2)

INLINE vector splat(real value)
{
    const vector first = {value};
    return SHUFFLE(first, first, FIRST);
}

/* c + a b, and c - a b. */
#ifdef WIDE
#define PLUS_PRODUCT(c, a, b) WIDE(fmadd)(a, b, c)
#define MINUS_PRODUCT(c, a, b) WIDE(fnmadd)(a, b, c)
#else
#define PLUS_PRODUCT(c, a, b) ((c) + (a) * (b))
#define MINUS_PRODUCT(c, a, b) ((c) - (a) * (b))
#endif

/* These move the first `count` lanes, which may be fewer than none or more than all. */
INLINE vector load_some(const real *from, int64_t count)
{
    if (count >= LANES)
        return *(const vector *)from;
#if VECTOR_BITS == 512
    return WIDE(maskz_loadu)(count > 0 ? ((1U << count) - 1) & ((1U << LANES) - 1) : 0, from);
#elif VECTOR_BITS == 256
    return WIDE(maskload)(from, (__m256i)((lane_numbers){EACH_LANE(SAME)} < (lane_number)count));
#else
    vector some = {0};
    for (int i = 0; i < count; i++)
        some[i] = from[i];
    return some;
#endif
}

INLINE void store_some(real *to, vector value, int64_t count)
{
    if (count >= LANES) {
        *(vector *)to = value;
        return;
    }
#if VECTOR_BITS == 512
    WIDE(mask_storeu)(to, count > 0 ? ((1U << count) - 1) & ((1U << LANES) - 1) : 0, value);
#elif VECTOR_BITS == 256
    WIDE(maskstore)(to, (__m256i)((lane_numbers){EACH_LANE(SAME)} < (lane_number)count), value);
#else
    for (int i = 0; i < count; i++)
        to[i] = value[i];
#endif
}

/* The same for complex numbers, whose parts alternate in memory. */
INLINE point load_points(const real *from, int64_t count)
{
    const vector front = load_some(from, 2 * count);
    const vector back = load_some(from + LANES, 2 * count - LANES);
    return (point){SHUFFLE(front, back, NEAR_EVENS), SHUFFLE(front, back, NEAR_ODDS)};
}

INLINE void store_points(real *to, point p, int64_t count)
{
    store_some(to, SHUFFLE(p.re, p.im, NEAR_FRONTS), 2 * count);
    store_some(to + LANES, SHUFFLE(p.re, p.im, NEAR_BACKS), 2 * count - LANES);
}

/* Transposes squares of BLOCK elements, and then the square of those. Each round rotates the bits
 * of an element's position by one place. */
INLINE void transpose(vector square[LANES])
{
    vector next[LANES];
    UNROLL
    for (int round = 1; round < BLOCK; round *= 2) {
        UNROLL
        for (int i = 0; i < LANES; i += 2) {
            const vector *pair = square + BLOCK_OF(i) + i % BLOCK / 2;
            next[i] = SHUFFLE(pair[0], pair[BLOCK / 2], NEAR_FRONTS);
            next[i + 1] = SHUFFLE(pair[0], pair[BLOCK / 2], NEAR_BACKS);
        }
        UNROLL
        for (int i = 0; i < LANES; i++)
            square[i] = next[i];
    }
    UNROLL
    for (int round = BLOCK; round < LANES; round *= 2) {
        UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            const vector *pair = square + EVEN_BLOCKS(i);
            next[i] = SHUFFLE(pair[0], pair[BLOCK], EVEN_BLOCKS);
            next[i + LANES / 2] = SHUFFLE(pair[0], pair[BLOCK], ODD_BLOCKS);
        }
        UNROLL
        for (int i = 0; i < LANES; i++)
            square[i] = next[i];
    }
}

/* Entry `index` of a table of complex numbers, in every lane. */
INLINE point splat_point(const real *table, int64_t index)
{
    return (point){splat(table[2 * index]), splat(table[2 * index + 1])};
}

/* A part of a point, with number i in lane i. */
INLINE vector in_order(vector part)
{
    return SHUFFLE(SHUFFLE(part, part, NEAR_FRONTS), SHUFFLE(part, part, NEAR_BACKS), EVENS);
}

INLINE point reversed(point p)
{
    return (point){SHUFFLE(p.re, p.re, BACKWARDS), SHUFFLE(p.im, p.im, BACKWARDS)};
}

INLINE point plus(point a, point b)
{
    return (point){a.re + b.re, a.im + b.im};
}

INLINE point minus(point a, point b)
{
    return (point){a.re - b.re, a.im - b.im};
}

INLINE point times(point a, point b)
{
    return (point){MINUS_PRODUCT(a.re * b.re, a.im, b.im), PLUS_PRODUCT(a.re * b.im, a.im, b.re)};
}

INLINE point times_minus_i(point p)
{
    return (point){p.im, -p.re};
}

INLINE point conjugate(point p)
{
    return (point){p.re, -p.im};
}

#endif
