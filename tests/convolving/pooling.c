/* Pooling and its derivatives. The small whole numbers make many ties. */
#include <float.h>
#include <math.h>

#include "suite.h"

typedef struct pooling {
    problem p; /* of one image. The windows were counted by PyTorch's rule */
    bool ceil_mode, counts_padding;
} pooling;

/* For each axis: pixels, taps, stride, padding, dilation and windows. */
static const pooling poolings[] = {
    {{.channels = 7, .y = {13, 3, 2, 1, 1, 7}, .x = {40, 3, 2, 1, 1, 20}}, false, true},
    {{.channels = 2, .y = {6, 3, 2, 1, 1, 4}, .x = {8, 3, 2, 0, 1, 4}}, true, false},
    {{.channels = 5, .y = {9, 2, 2, 0, 1, 4}, .x = {70, 2, 2, 0, 1, 35}}, false, true},
    {{.channels = 3, .y = {5, 2, 2, 1, 1, 3}, .x = {11, 4, 5, 2, 1, 3}}, true, true},
    {{.channels = 1, .y = {3, 2, 1, 1, 1, 4}, .x = {4500, 9, 1, 4, 1, 4500}}, false, false},
    {{.channels = 6, .y = {7, 7, 7, 0, 1, 1}, .x = {5, 6, 9, 1, 1, 1}}, false, true},
    {{.channels = 4, .y = {2, 2, 1, 1, 3, 1}, .x = {12, 3, 3, 1, 2, 4}},
     false,
     true}, /* no pixels */
    {{.channels = 4, .y = {9, 2, 1, 1, 3, 8}, .x = {12, 3, 3, 1, 2, 4}}, false, true},
    /* Windows with taps that never meet a pixel. */
    {{.channels = 2, .y = {3, 11, 1, 5, 1, 3}, .x = {4, 14, 2, 7, 1, 3}}, false, true},
    {{.channels = 2, .y = {3, 9, 2, 4, 1, 2}, .x = {6, 6, 1, 3, 2, 2}}, false, true},
};

#define PAIR(p, member) ((const int64_t[]){(p)->y.member, (p)->x.member})

static int64_t windows_in(const problem *p)
{
    return p->channels * p->y.windows * p->x.windows;
}

/* Where among all the pixels a tap of a result's window is; or -1. */
static int64_t place_of(const problem *p, int64_t result, int64_t tap)
{
    const int64_t windows = p->y.windows * p->x.windows;
    const int64_t under = pixel_under(p, result % windows, tap);
    return under < 0 ? -1 : result / windows * p->y.pixels * p->x.pixels + under;
}

static int64_t winner_of(const problem *p, const double *pixels, int64_t result)
{
    int64_t best = -1;
    for (int64_t tap = 0; tap < p->y.taps * p->x.taps; tap++) {
        const int64_t at = place_of(p, result, tap);
        if (at >= 0 && (best < 0 || pixels[at] > pixels[best] || isnan(pixels[at])))
            best = at;
    }
    return best;
}

static double taps_counted(const axis *a, int64_t window, bool counts_padding)
{
    const int64_t margin = counts_padding ? a->padding : 0;
    int count = 0;
    for (int64_t at = window * a->stride - a->padding, tap = 0; tap < a->taps; tap++)
        count += at + tap >= -margin && at + tap < a->pixels + margin;
    return count;
}

/* Both poolings are linear maps, once the maxima are known. This applies one, or its transpose. */
static double *mapped(const pooling *how, bool is_max, const double *pixels, const double *from,
                      bool is_transposed)
{
    const problem *p = &how->p;
    double *to = zeros_for(is_transposed ? p->channels * p->y.pixels * p->x.pixels : windows_in(p));
    for (int64_t r = 0; r < windows_in(p); r++) {
        const int64_t winner = winner_of(p, pixels, r);
        const double count =
            taps_counted(&p->y, r / p->x.windows % p->y.windows, how->counts_padding) *
            taps_counted(&p->x, r % p->x.windows, how->counts_padding);
        for (int64_t tap = 0; tap < p->y.taps * p->x.taps; tap++) {
            const int64_t at = place_of(p, r, tap);
            if (at >= 0 && (!is_max || at == winner))
                to[is_transposed ? at : r] += from[is_transposed ? r : at] / (is_max ? 1 : count);
        }
    }
    return to;
}

static void check_pooling(const pooling *how, gpuarr_dtype dtype, bool is_max, int order)
{
    const problem *p = &how->p;
    sample pixels = sample_of(dtype, SHAPE(p->channels, p->y.pixels, p->x.pixels));
    if (is_max && dtype == GPUARR_F32) {
        pixels.at[0] = pixels.at[1] = NAN;
        pixels.at[p->x.pixels - 1] = -INFINITY;
        remake(&pixels);
    }
    const sample seed = sample_of(dtype, SHAPE(p->channels, p->y.windows, p->x.windows));
    const sample probe = sample_of(dtype, 3, gpuarr_shape(pixels.array));
    gpuarr_tape *outer = gpuarr_tape_begin(), *inner = gpuarr_tape_begin();
    if (order >= 1) {
        assert_ok(gpuarr_tape_watch(outer, seed.array));
        assert_ok(gpuarr_tape_watch(inner, pixels.array));
    }
    const gpuarr *results =
        is_max ? gpuarr_max_pool2d(pixels.array, PAIR(p, taps), PAIR(p, stride), PAIR(p, padding),
                                   PAIR(p, dilation), how->ceil_mode)
               : gpuarr_avg_pool2d(pixels.array, PAIR(p, taps), PAIR(p, stride), PAIR(p, padding),
                                   how->ceil_mode, how->counts_padding);
    ck_assert_int_eq(gpuarr_size(results), windows_in(p));

    /* A mean's gradient sums up to 18 rounded quotients, which come to less than 8. */
    const double tolerance = is_max ? 0 : 32 * (dtype == GPUARR_F32 ? FLT_EPSILON : DBL_EPSILON);
    double *expected = mapped(how, is_max, pixels.at, pixels.at, false);
    for (int64_t r = 0; is_max && r < windows_in(p); r++)
        expected[r] = winner_of(p, pixels.at, r) < 0 ? -INFINITY : expected[r];
    expect("result", results, expected, tolerance);

    gpuarr *first = NULL, *second = NULL;
    if (order >= 1) {
        assert_ok(gpuarr_grad_seeded(inner, results, seed.array, 1, &pixels.array, &first));
        expect("gradient", first, mapped(how, is_max, pixels.at, seed.at, true), tolerance);
    }
    if (order >= 2) {
        assert_ok(gpuarr_grad_seeded(outer, first, probe.array, 1, &seed.array, &second));
        expect("derivative by the seed", second, mapped(how, is_max, pixels.at, probe.at, false),
               tolerance);
    }
    assert_ok(gpuarr_tape_end(inner));
    assert_ok(gpuarr_tape_end(outer));
}

START_TEST(maxima_have_two_derivatives)
{
    const bool is_brief = test_is_device((test_backend)_i) && !test_full();
    if (_i == TEST_CPU_SHAPE)
        only_in_full(TEST_CPU_SHAPE);
    begin_on((test_backend)_i);
    for (int i = 0; i < (is_brief ? 2 : COUNT_OF(poolings)); i++)
        check_pooling(&poolings[i], GPUARR_F32, true, is_brief ? 1 : 2);
    end_test();
}
END_TEST

START_TEST(means_have_two_derivatives)
{
    only_in_full((test_backend)_i);
    begin_on((test_backend)_i);
    for (int i = 0; i < COUNT_OF(poolings); i++)
        if (poolings[i].p.x.dilation == 1)
            check_pooling(&poolings[i], GPUARR_F32, false, 2);
    end_test();
}
END_TEST

START_TEST(pooling_of_each_working_type)
{
    only_in_full((test_backend)_i);
    begin_on((test_backend)_i);
    check_pooling(&poolings[0], GPUARR_F64, true, 1);
    check_pooling(&poolings[0], GPUARR_F64, false, 1);
    check_pooling(&poolings[0], GPUARR_I32, true, 0);
    check_pooling(&poolings[0], GPUARR_I64, true, 0);
    end_test();
}
END_TEST

void add_pooling_tests(Suite *suite)
{
    TCase *tests = test_scoped_case(suite, "pooling");
    tcase_add_loop_test(tests, maxima_have_two_derivatives, 0, TEST_BACKENDS);
    tcase_add_loop_test(tests, means_have_two_derivatives, 0, TEST_BACKENDS);
    tcase_add_loop_test(tests, pooling_of_each_working_type, 0, TEST_BACKENDS);
}
