/* The steps of a transform, for real numbers of REAL_BITS and the instruction set ISA. An inverse
 * transform is the forward one between two conjugations, which come with the loads and stores. */
#ifndef GPUARR_HOST_TYPED_FFT_H
#define GPUARR_HOST_TYPED_FFT_H

#include <string.h>

#include "base/arith.h"
#include "host/butterflies.h"
#include "host/loops.h"

/* What the parts of a number are multiplied by, to scale it and perhaps to conjugate it. */
INLINE point factors_of(const gpuarr_fft_run *run, double scale)
{
    return (point){splat((real)scale), splat((real)(run->is_inverse ? -scale : scale))};
}

/* Adding 0 leaves no -0 behind a conjugation. */
INLINE point scaled(point p, point factors)
{
    return (point){PLUS_PRODUCT(splat(0), p.re, factors.re),
                   PLUS_PRODUCT(splat(0), p.im, factors.im)};
}

/* Element k of a real transform and the conjugate of its mirror are the sum and the difference of
 * what the even and the odd samples give. This makes both, doubled, from the transform of the
 * pairs. With the conjugate of the root, it goes back. */
INLINE void untangle_points(point *near, point *far, point root)
{
    const point even = plus(*near, conjugate(*far));
    const point odd = times(minus(*near, conjugate(*far)), root);
    *far = conjugate(minus(even, odd));
    *near = plus(even, odd);
}

/* The first and the last element of a real transform are real, and make one pair. */
static void untangle_tile(const gpuarr_fft_step *step, point *tile, bool is_inverse)
{
    const int64_t half = step->length;
    const vector a = tile[0].re, b = is_inverse ? tile[half].re : tile[0].im;
    tile[0] = is_inverse ? (point){a + b, b - a} : (point){2 * (a + b), {0}};
    tile[half] = (point){2 * (a - b), {0}};
    for (int64_t k = 1; k <= half / 2; k++) {
        point near = tile[k], far = tile[half - k];
        untangle_points(&near, &far, splat_point(step->untangler, k - 1));
        tile[half - k] = far;
        tile[k] = near;
    }
}

/* The lines of one tile, in memory. */
typedef struct strip {
    int64_t start, stride; /* in real numbers, to the first row and from each to the next */
    int64_t count;         /* of the lines */
} strip;

INLINE strip strip_of(const gpuarr_fft_run *run, gpuarr_fft_form form, int64_t tile)
{
    const int64_t length = run->step->length, tiles = gpuarr_div_up(run->lines, LANES);
    const int64_t matrix = tile < tiles ? 0 : tile / tiles, line = (tile - matrix * tiles) * LANES;
    const int64_t count = gpuarr_least(run->lines - line, LANES);
    if (form == GPUARR_FFT_COLUMNS)
        return (strip){2 * (matrix * length * run->lines + line), 2 * run->lines, count};
    const int64_t width = form == GPUARR_FFT_ROWS        ? 2 * length
                          : form == GPUARR_FFT_REAL_ROWS ? length
                          : form == GPUARR_FFT_HALF_ROWS ? 2 * (length / 2 + 1)
                                                         : 2 * (length + 1);
    return (strip){line * width, width, count};
}

/* A processor does not foresee strides like a column's, so this asks for the next tile's share. */
INLINE void fetch_beyond(const real *row)
{
    UNROLL
    for (size_t at = 0; at < sizeof(point); at += GPUARR_CACHE_LINE)
        __builtin_prefetch((const char *)row + sizeof(point) + at, 0, 2);
}

INLINE void load_columns(point *tile, int64_t length, const real *from, int64_t stride,
                         int64_t count, vector sign)
{
    for (int64_t j = 0; j < length; j++, from += stride) {
        const point p = load_points(from, count);
        fetch_beyond(from);
        tile[j] = (point){p.re, p.im * sign};
    }
}

INLINE void store_columns(real *to, int64_t stride, const point *tile, int64_t length,
                          int64_t count, point factors)
{
    for (int64_t k = 0; k < length; k++, to += stride) {
        store_points(to, scaled(tile[k], factors), count);
        fetch_beyond(to);
    }
}

/* Of `count` rows, `left` numbers each go to vectors that are `pitch` apart. */
INLINE void load_square(vector *to, int pitch, const real *from, int64_t stride, int64_t count,
                        int64_t left, vector by)
{
    vector square[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = load_some(from + (NUMBER_IN(i) < count ? NUMBER_IN(i) : 0) * stride, left) * by;
    transpose(square);
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < left)
            to[i * pitch] = square[i];
}

INLINE void store_square(real *to, int64_t stride, const vector *from, int pitch, int64_t count,
                         int64_t left, vector by)
{
    vector square[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = from[i < left ? i * pitch : 0];
    transpose(square);
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (NUMBER_IN(i) < count)
            store_some(to + NUMBER_IN(i) * stride, PLUS_PRODUCT(splat(0), square[i], by), left);
}

/* Number j of each row goes to vector j * pitch, times `factors`, whose two parts take turns. Whole
 * squares have a loop of their own, with nothing left to check. */
static void load_rows(vector *to, int pitch, const real *from, strip rows, point factors)
{
    const vector by = SHUFFLE(factors.re, factors.im, NEAR_FRONTS);
    int64_t at = 0;
    for (; rows.count == LANES && at + LANES <= rows.stride; at += LANES)
        load_square(to + at * pitch, pitch, from + at, rows.stride, LANES, LANES, by);
    for (; at < rows.stride; at += LANES)
        load_square(to + at * pitch, pitch, from + at, rows.stride, rows.count, rows.stride - at,
                    by);
}

static void store_rows(real *to, strip rows, const vector *from, int pitch, point factors)
{
    const vector by = SHUFFLE(factors.re, factors.im, NEAR_FRONTS);
    int64_t at = 0;
    for (; rows.count == LANES && at + LANES <= rows.stride; at += LANES)
        store_square(to + at, rows.stride, from + at * pitch, pitch, LANES, LANES, by);
    for (; at < rows.stride; at += LANES)
        store_square(to + at, rows.stride, from + at * pitch, pitch, rows.count, rows.stride - at,
                     by);
}

static void load_tile(const gpuarr_fft_run *run, int64_t index, point *tile)
{
    const int64_t length = run->step->length;
    const strip lines = strip_of(run, run->step->reads, index);
    const real *from = (const real *)run->from + lines.start;
    const point signs = factors_of(run, 1);
    switch (run->step->reads) {
    case GPUARR_FFT_COLUMNS:
        if (lines.count == LANES)
            load_columns(tile, length, from, lines.stride, LANES, signs.im);
        else
            load_columns(tile, length, from, lines.stride, lines.count, signs.im);
        break;
    case GPUARR_FFT_ROWS:
        load_rows(&tile->re, 1, from, lines, signs);
        break;
    case GPUARR_FFT_REAL_ROWS:
        load_rows(&tile->re, 2, from, lines, signs);
        for (int64_t j = 0; j < length; j++)
            tile[j].im = splat(0);
        break;
    case GPUARR_FFT_HALF_ROWS:
        load_rows(&tile->re, 1, from, lines, signs);
        tile[0].im = tile[length % 2 == 0 ? length / 2 : 0].im = splat(0);
        for (int64_t j = length / 2 + 1; j < length; j++)
            tile[j] = conjugate(tile[length - j]);
        break;
    case GPUARR_FFT_UNTANGLED_ROWS:
        load_rows(&tile->re, 1, from, lines, signs);
        untangle_tile(run->step, tile, true);
    }
}

static void store_tile(const gpuarr_fft_run *run, int64_t index, point *tile)
{
    const int64_t length = run->step->length;
    const strip lines = strip_of(run, run->step->writes, index);
    real *to = (real *)run->to + lines.start;
    const point factors = factors_of(run, run->scale);
    switch (run->step->writes) {
    case GPUARR_FFT_COLUMNS:
        if (lines.count == LANES)
            store_columns(to, lines.stride, tile, length, LANES, factors);
        else
            store_columns(to, lines.stride, tile, length, lines.count, factors);
        break;
    case GPUARR_FFT_ROWS:
    case GPUARR_FFT_HALF_ROWS:
        store_rows(to, lines, &tile->re, 1, factors);
        break;
    case GPUARR_FFT_REAL_ROWS:
        store_rows(to, lines, &tile->re, 2, (point){factors.re, factors.re});
        break;
    case GPUARR_FFT_UNTANGLED_ROWS:
        untangle_tile(run->step, tile, false);
        store_rows(to, lines, &tile->re, 1, factors_of(run, run->scale / 2));
    }
}

static void twiddle(const gpuarr_fft_step *step, int64_t index, point *tile)
{
    const int64_t length = step->length;
    const real *by_tile = (const real *)step->by_tile + 2 * index * length;
    const real *by_lane = step->by_lane;
    for (int64_t k = 1; k < length; k++)
        tile[k] = times(
            tile[k], times(load_points(by_lane + 2 * k * LANES, LANES), splat_point(by_tile, k)));
}

static void sweep(void *job, int worker, int64_t first, int64_t end)
{
    const gpuarr_fft_run *run = job;
    point *tile = (point *)(run->tiles + worker * run->room);
    for (int64_t index = first; index < end; index++) {
        load_tile(run, index, tile);
        point *results = transform_tile(run->step, tile, tile + run->step->length + 1);
        if (run->step->by_tile)
            twiddle(run->step, index, results);
        store_tile(run, index, results);
    }
}

/* The element at which a piece begins. */
static int64_t start_of(const gpuarr_fft_run *run, int64_t piece)
{
    return gpuarr_least(piece * GPUARR_FFT_PIECE, run->step->extent);
}

INLINE void multiply_some(real *to, const real *from, const real *table, int64_t count,
                          point factors)
{
    store_points(to, times(load_points(from, count), scaled(load_points(table, count), factors)),
                 count);
}

static void multiply(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const gpuarr_fft_run *run = job;
    const real *from = run->from, *table = run->step->table;
    real *to = run->to;
    const point factors = factors_of(run, run->scale);
    const int64_t start = start_of(run, first), stop = start_of(run, end);
    const int64_t zeros = gpuarr_clamp(run->step->length, start, stop);
    int64_t k = start;
    for (; k + LANES <= zeros; k += LANES)
        multiply_some(to + 2 * k, from + 2 * k, table + 2 * k, LANES, factors);
    if (k < zeros)
        multiply_some(to + 2 * k, from + 2 * k, table + 2 * k, zeros - k, factors);
    memset(to + 2 * zeros, 0, (size_t)(stop - zeros) * 2 * sizeof(real));
}

/* This does 1 or LANES elements from k on, and as many from their mirror back. */
INLINE void untangle_some(const gpuarr_fft_run *run, int64_t k, int count, point signs,
                          point factors)
{
    const real *from = run->from, *roots = run->step->untangler;
    const int64_t mirror = run->step->length - k - (count - 1);
    point near = load_points(from + 2 * k, count), far = load_points(from + 2 * mirror, count);
    far = count > 1 ? reversed(far) : far;
    untangle_points(&near, &far, scaled(load_points(roots + 2 * (k - 1), count), signs));
    far = count > 1 ? reversed(far) : far;
    store_points((real *)run->to + 2 * mirror, scaled(far, factors), count);
    store_points((real *)run->to + 2 * k, scaled(near, factors), count);
}

static void untangle_ends(const gpuarr_fft_run *run)
{
    const int64_t last = 2 * run->step->length;
    const real *from = run->from;
    real *to = run->to;
    const real a = from[0], b = from[run->is_inverse ? last : 1];
    to[0] = (a + b) * (real)run->scale;
    to[run->is_inverse ? 1 : last] = (a - b) * (real)run->scale;
    if (!run->is_inverse)
        to[1] = to[last + 1] = 0;
}

static void untangle(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const gpuarr_fft_run run = *(const gpuarr_fft_run *)job;
    const vector scale = splat((real)(run.is_inverse ? run.scale : run.scale / 2));
    const point signs = factors_of(&run, 1), factors = {scale, scale};
    if (first == 0)
        untangle_ends(&run);
    const int64_t stop = start_of(&run, end) + 1;
    int64_t k = start_of(&run, first) + 1;
    for (; k + LANES <= stop; k += LANES)
        untangle_some(&run, k, LANES, signs, factors);
    for (; k < stop; k++)
        untangle_some(&run, k, 1, signs, factors);
}

/* The length is odd. */
static void widen(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const gpuarr_fft_run *run = job;
    const real *from = run->from;
    real *to = run->to;
    const int64_t length = run->step->length, start = start_of(run, first),
                  stop = start_of(run, end);
    if (!run->is_inverse) {
        for (int64_t j = start; j < stop; j += LANES) {
            const vector x = load_some(from + j, stop - j);
            store_some(to + 2 * j, SHUFFLE(x, splat(0), ZIP_FRONTS), 2 * (stop - j));
            store_some(to + 2 * j + LANES, SHUFFLE(x, splat(0), ZIP_BACKS), 2 * (stop - j) - LANES);
        }
        return;
    }
    const int64_t middle = gpuarr_clamp(length / 2 + 1, start, stop);
    memcpy(to + 2 * start, from + 2 * start, (size_t)(middle - start) * 2 * sizeof(real));
    for (int64_t k = middle; k < stop; k++) {
        to[2 * k] = from[2 * (length - k)];
        to[2 * k + 1] = -from[2 * (length - k) + 1];
    }
    if (first == 0)
        to[1] = 0;
}

static void narrow(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const gpuarr_fft_run *run = job;
    const real *from = run->from;
    real *to = run->to;
    const point factors = factors_of(run, run->scale);
    for (int64_t k = start_of(run, first), stop = start_of(run, end); k < stop; k += LANES) {
        const point p = scaled(load_points(from + 2 * k, stop - k), factors);
        if (run->is_inverse)
            store_some(to + k, in_order(p.re), stop - k);
        else
            store_points(to + 2 * k, p, stop - k);
    }
    if (first == 0 && !run->is_inverse)
        to[1] = 0;
}

const gpuarr_fft_loops FOR_ISA(JOIN(gpuarr_fft, REAL_BITS)) = {
    sizeof(real),
    LANES,
    {[GPUARR_FFT_SWEEP] = sweep,
     [GPUARR_FFT_MULTIPLY] = multiply,
     [GPUARR_FFT_UNTANGLE] = untangle,
     [GPUARR_FFT_WIDEN] = widen,
     [GPUARR_FFT_NARROW] = narrow},
};

#endif
