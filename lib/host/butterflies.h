/* The forward transform of a tile: an array of points, each lane of which is a line of its own.
 * Every pass reads one array and writes another in Stockham's order, so none has to be permuted. */
#ifndef GPUARR_HOST_BUTTERFLIES_H
#define GPUARR_HOST_BUTTERFLIES_H

#include <math.h>

#include "host/fft_plan.h"
#include "host/point_vectors.h"

/* Whole for the radices up to 7, and little for the rest. */
#define UNROLL_SMALL _Pragma("GCC unroll 3")

/* A pass splits each of `parts` transforms that remain into `radix` of `span` points. */
typedef struct pass {
    const point *from;
    point *to;
    const real *roots; /* of the tile's length */
    int64_t parts, span;
} pass;

INLINE void butterfly2(point *a, point *b)
{
    const point sum = plus(*a, *b);
    *b = minus(*a, *b);
    *a = sum;
}

INLINE void butterfly4(point x[4])
{
    butterfly2(&x[0], &x[2]);
    butterfly2(&x[1], &x[3]);
    const point even = x[1], odd = times_minus_i(x[3]), difference = x[2];
    x[2] = minus(x[0], even);
    x[0] = plus(x[0], even);
    x[1] = plus(difference, odd);
    x[3] = minus(difference, odd);
}

INLINE point times_eighth_root(point p)
{
    return (point){(p.re + p.im) * (real)M_SQRT1_2, (p.im - p.re) * (real)M_SQRT1_2};
}

INLINE void butterfly8(point x[8])
{
    point even[] = {x[0], x[2], x[4], x[6]}, odd[] = {x[1], x[3], x[5], x[7]};
    butterfly4(even);
    butterfly4(odd);
    odd[1] = times_eighth_root(odd[1]);
    odd[2] = times_minus_i(odd[2]);
    odd[3] = times_minus_i(times_eighth_root(odd[3]));
    UNROLL
    for (int k = 0; k < 4; k++) {
        x[k] = plus(even[k], odd[k]);
        x[k + 4] = minus(even[k], odd[k]);
    }
}

/* Stores result k of butterfly i of a part, times its twiddle factor. */
INLINE void put_result(const pass *p, int64_t part, int64_t i, int k, point value)
{
    p->to[(k * p->parts + part) * p->span + i] =
        k > 0 && i > 0 ? times(value, splat_point(p->roots, k * i * p->parts)) : value;
}

INLINE void even_butterfly(const pass *p, int radix, int64_t part, int64_t i)
{
    point x[8];
    UNROLL
    for (int j = 0; j < radix; j++)
        x[j] = p->from[(part * radix + j) * p->span + i];
    if (radix == 2)
        butterfly2(&x[0], &x[1]);
    else if (radix == 4)
        butterfly4(x);
    else
        butterfly8(x);
    UNROLL
    for (int k = 0; k < radix; k++)
        put_result(p, part, i, k, x[k]);
}

/* Points j and radix - j of an odd butterfly meet conjugate roots, so their sum needs only the
 * cosine, and their difference the sine. Results k and radix - k then differ in one sign. */
typedef struct folded {
    point first;
    point *sums, *differences;
} folded;

/* Makes `count` such pairs of results, from k on. Two at once keep more multipliers busy. */
INLINE void put_odd_results(const pass *p, int radix, int64_t part, int64_t i, folded x, int k,
                            int count)
{
    point even[2] = {x.first, x.first}, odd[2] = {0};
    int turns[2] = {0};
    UNROLL_SMALL
    for (int j = 0; j < radix / 2; j++) {
        UNROLL
        for (int n = 0; n < count; n++) {
            turns[n] += k + n;
            turns[n] -= turns[n] >= radix ? radix : 0;
            const point root = splat_point(p->roots, turns[n] * p->parts * p->span);
            even[n].re = PLUS_PRODUCT(even[n].re, x.sums[j].re, root.re);
            even[n].im = PLUS_PRODUCT(even[n].im, x.sums[j].im, root.re);
            odd[n].re = MINUS_PRODUCT(odd[n].re, x.differences[j].im, root.im);
            odd[n].im = PLUS_PRODUCT(odd[n].im, x.differences[j].re, root.im);
        }
    }
    UNROLL
    for (int n = 0; n < count; n++) {
        put_result(p, part, i, k + n, plus(even[n], odd[n]));
        put_result(p, part, i, radix - k - n, minus(even[n], odd[n]));
    }
}

INLINE void odd_butterfly(const pass *p, int radix, int64_t part, int64_t i, point *sums,
                          point *differences)
{
    const point *from = p->from + part * radix * p->span + i;
    const folded x = {from[0], sums, differences};
    const int half = radix / 2;
    point total = x.first;
    UNROLL_SMALL
    for (int j = 0; j < half; j++) {
        const point a = from[(j + 1) * p->span], b = from[(radix - 1 - j) * p->span];
        sums[j] = plus(a, b);
        differences[j] = minus(a, b);
        total = plus(total, sums[j]);
    }
    put_result(p, part, i, 0, total);
    for (int k = 1; k < half; k += 2)
        put_odd_results(p, radix, part, i, x, k, 2);
    if (half % 2 == 1)
        put_odd_results(p, radix, part, i, x, half, 1);
}

INLINE void even_pass(pass p, int radix)
{
    for (int64_t part = 0; part < p.parts; part++) {
        even_butterfly(&p, radix, part, 0);
        for (int64_t i = 1; i < p.span; i++)
            even_butterfly(&p, radix, part, i);
    }
}

/* With a constant radix, this has room that stays in registers. */
INLINE void small_odd_pass(pass p, int radix)
{
    point sums[3], differences[3];
    for (int64_t part = 0; part < p.parts; part++)
        for (int64_t i = 0; i < p.span; i++)
            odd_butterfly(&p, radix, part, i, sums, differences);
}

static void large_odd_pass(pass p, int radix)
{
    _Alignas(sizeof(vector)) point sums[GPUARR_LARGEST_RADIX / 2];
    _Alignas(sizeof(vector)) point differences[GPUARR_LARGEST_RADIX / 2];
    for (int64_t part = 0; part < p.parts; part++)
        for (int64_t i = 0; i < p.span; i++)
            odd_butterfly(&p, radix, part, i, sums, differences);
}

static void run_pass(const pass *p, int radix)
{
    switch (radix) {
    case 2:
        even_pass(*p, 2);
        break;
    case 3:
        small_odd_pass(*p, 3);
        break;
    case 4:
        even_pass(*p, 4);
        break;
    case 5:
        small_odd_pass(*p, 5);
        break;
    case 7:
        small_odd_pass(*p, 7);
        break;
    case 8:
        even_pass(*p, 8);
        break;
    default:
        large_odd_pass(*p, radix);
    }
}

/* Returns whichever of the two tiles has the results. */
static point *transform_tile(const gpuarr_fft_step *step, point *tile, point *other)
{
    pass p = {.roots = step->table, .parts = 1, .span = step->length};
    for (const uint8_t *radix = step->radices; *radix; p.parts *= *radix++) {
        p.from = tile;
        p.to = other;
        p.span /= *radix;
        run_pass(&p, *radix);
        other = tile;
        tile = p.to;
    }
    return tile;
}

#endif
