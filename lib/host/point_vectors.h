/* Vectors of real numbers of REAL_BITS, in the instruction set that is being compiled for, and
 * points: complex numbers with a vector for each part. */
#ifndef GPUARR_HOST_POINT_VECTORS_H
#define GPUARR_HOST_POINT_VECTORS_H

#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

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
#define ODDS(i) (2 * (i) + 1)
#define ZIP_FRONTS(i) ((i) / 2 + (i) % 2 * LANES)
#define ZIP_BACKS(i) (ZIP_FRONTS(i) + LANES / 2)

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
    return (point){SHUFFLE(front, back, EVENS), SHUFFLE(front, back, ODDS)};
}

INLINE void store_points(real *to, point p, int64_t count)
{
    store_some(to, SHUFFLE(p.re, p.im, ZIP_FRONTS), 2 * count);
    store_some(to + LANES, SHUFFLE(p.re, p.im, ZIP_BACKS), 2 * count - LANES);
}

/* Each round rotates the bits of an element's position by one place. */
INLINE void transpose(vector square[LANES])
{
    UNROLLED for (int round = 1; round < LANES; round *= 2)
    {
        vector zipped[LANES];
        UNROLLED for (int i = 0; i < LANES / 2; i++)
        {
            zipped[2 * i] = SHUFFLE(square[i], square[i + LANES / 2], ZIP_FRONTS);
            zipped[2 * i + 1] = SHUFFLE(square[i], square[i + LANES / 2], ZIP_BACKS);
        }
        UNROLLED for (int i = 0; i < LANES; i++) square[i] = zipped[i];
    }
}

/* Entry `index` of a table of complex numbers, in every lane. */
INLINE point splat_point(const real *table, int64_t index)
{
    return (point){splat(table[2 * index]), splat(table[2 * index + 1])};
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
