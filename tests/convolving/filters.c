/* Convolving signals and images: shapes on both sides of every tile and block, and the FFT. */
#include <float.h>
#include <math.h>

#include "suite.h"

typedef struct choices {
    gpuarr_convolve_mode mode;
    gpuarr_convolve_method method;
} choices;

static gpuarr *correlate(const gpuarr *pixels, const gpuarr *weights, const void *how)
{
    const choices *c = how;
    return gpuarr_correlate2d(pixels, weights, c->mode, c->method);
}

static axis axis_for(int64_t pixels, int64_t taps, gpuarr_convolve_mode mode)
{
    if (mode == GPUARR_CONVOLVE_FULL)
        return (axis){pixels, taps, 1, taps - 1, 1, pixels + taps - 1};
    if (mode == GPUARR_CONVOLVE_SAME)
        return (axis){pixels, taps, 1, (taps - 1) / 2, 1, pixels};
    return pixels >= taps ? (axis){pixels, taps, 1, 0, 1, pixels - taps + 1}
                          : (axis){pixels, taps, 1, taps - pixels, 1, taps - pixels + 1};
}

static problem problem_for(const int64_t shapes[4], gpuarr_convolve_mode mode)
{
    return (problem){
        1, 1, 1, 1, axis_for(shapes[0], shapes[2], mode), axis_for(shapes[1], shapes[3], mode)};
}

/* The usual bound for the FFT: a few roundings of the product of the operands' norms. Elements are
 * at most 4, and a seed has up to the elements of both. */
static double fft_tolerance(gpuarr_dtype dtype, const int64_t shapes[4])
{
    const double pixels = (double)(shapes[0] * shapes[1]), taps = (double)(shapes[2] * shapes[3]);
    return (dtype == GPUARR_F32 ? FLT_EPSILON : DBL_EPSILON) * 16 * (pixels + taps);
}

void check_filter(gpuarr_dtype dtype, const int64_t shapes[4], gpuarr_convolve_mode mode,
                  gpuarr_convolve_method method, int order)
{
    const problem p = problem_for(shapes, mode);
    check_bilinear(&p, correlate, &(choices){mode, method}, sample_of(dtype, 2, shapes),
                   sample_of(dtype, 2, shapes + 2), order,
                   method == GPUARR_CONVOLVE_DIRECT ? 0 : fft_tolerance(dtype, shapes));
}

/* The pixels' and then the weights'. */
static const int64_t shapes[][4] = {
    {1, 1, 1, 1},     {1, 3300, 1, 5},  {1, 1700, 1, 71}, {1, 300, 1, 300}, {1, 9, 1, 200},
    {3, 1600, 2, 33}, {67, 131, 7, 7},  {40, 150, 8, 1},  {35, 70, 9, 18},  {3, 4, 12, 40},
    {200, 5, 4, 2},   {20, 45, 19, 43}, {33, 70, 3, 4},
};

START_TEST(direct_sums_are_exact)
{
    begin_on((test_backend)_i);
    const bool is_brief = test_is_device((test_backend)_i) && !test_full();
    for (int i = 0; i < COUNT_OF(shapes); i++)
        for (int mode = 0; mode < (is_brief ? 2 : 3); mode++)
            if (!is_brief || shapes[i][1] > shapes[i][3] + 4)
                check_filter(GPUARR_F32, shapes[i], (gpuarr_convolve_mode)mode,
                             GPUARR_CONVOLVE_DIRECT, 0);
    end_test();
}
END_TEST

START_TEST(each_working_type)
{
    only_in_full((test_backend)_i);
    begin_on((test_backend)_i);
    const gpuarr_dtype dtypes[] = {GPUARR_F64, GPUARR_I32, GPUARR_I64};
    for (int i = 0; i < COUNT_OF(dtypes); i++) {
        check_filter(dtypes[i], shapes[2], GPUARR_CONVOLVE_FULL, GPUARR_CONVOLVE_DIRECT, 0);
        check_filter(dtypes[i], shapes[8], GPUARR_CONVOLVE_SAME, GPUARR_CONVOLVE_DIRECT, 0);
    }
    end_test();
}
END_TEST

START_TEST(filters_have_two_derivatives)
{
    only_in_full((test_backend)_i);
    begin_on((test_backend)_i);
    static const int64_t small[][4] = {
        {1, 400, 1, 4}, {1, 3, 1, 8}, {20, 33, 3, 4}, {40, 3, 2, 2}, {2, 3, 9, 11}};
    for (int i = 0; i < COUNT_OF(small); i++)
        for (int mode = 0; mode < 3; mode++)
            check_filter(GPUARR_F32, small[i], (gpuarr_convolve_mode)mode, GPUARR_CONVOLVE_DIRECT,
                         2);
    end_test();
}
END_TEST

START_TEST(the_fft_agrees)
{
    only_in_full((test_backend)_i);
    begin_on((test_backend)_i);
    const bool is_device = test_is_device((test_backend)_i);
    if (is_device)
        test_need_vkfft();
    for (int i = 0; i < COUNT_OF(shapes); i++)
        for (int mode = 0; mode < 3; mode++)
            if (!is_device || (mode == 0 && i % 6 == 2))
                check_filter(i % 2 ? GPUARR_F64 : GPUARR_F32, shapes[i], (gpuarr_convolve_mode)mode,
                             GPUARR_CONVOLVE_FFT, 0);
    if (!is_device)
        check_filter(GPUARR_F64, shapes[8], GPUARR_CONVOLVE_SAME, GPUARR_CONVOLVE_FFT, 2);
    end_test();
}
END_TEST

static void check_strange_values(const int64_t extents[4], gpuarr_convolve_method method)
{
    const problem p = problem_for(extents, GPUARR_CONVOLVE_FULL);
    const choices how = {GPUARR_CONVOLVE_FULL, method};
    const double tolerance = method == GPUARR_CONVOLVE_FFT ? fft_tolerance(GPUARR_F32, extents) : 0;
    const int64_t count = extents[0] * extents[1];
    sample pixels = sample_of(GPUARR_F32, 2, extents), plain = sample_of(GPUARR_F32, 2, extents);
    sample weights = sample_of(GPUARR_F32, 2, extents + 2);
    pixels.at[1] = pixels.at[count / 2] = NAN;
    pixels.at[count / 5] = INFINITY;
    remake(&pixels);
    check_bilinear(&p, correlate, &how, pixels, weights, 0, tolerance);
    for (int i = 0; i < 2; i++) {
        weights.at[2] = i == 0 ? INFINITY : NAN;
        remake(&weights);
        check_bilinear(&p, correlate, &how, plain, weights, 0, tolerance);
    }
}

START_TEST(nan_and_infinity_reach_only_their_windows)
{
    begin_on((test_backend)_i);
    for (int i = 2; i <= 8; i += 6) {
        check_strange_values(shapes[i], GPUARR_CONVOLVE_DIRECT);
        if (!test_is_device((test_backend)_i) || (test_full() && test_has_vkfft))
            check_strange_values(shapes[i], GPUARR_CONVOLVE_FFT);
    }
    end_test();
}
END_TEST

static int64_t launches_for(gpuarr_context *ctx, gpuarr_dtype dtype, int64_t taps)
{
    const sample a = sample_of(dtype, SHAPE(20000)), v = sample_of(dtype, SHAPE(taps));
    const test_counters before = test_counters_of(ctx);
    assert_ok(
        gpuarr_eval(gpuarr_convolve(a.array, v.array, GPUARR_CONVOLVE_SAME, GPUARR_CONVOLVE_AUTO)));
    return test_launches(&before);
}

START_TEST(only_long_filters_of_floats_go_by_fft)
{
    gpuarr_context *ctx = begin_on(TEST_HOST);
    ck_assert_int_eq(launches_for(ctx, GPUARR_F32, 100), 1);
    ck_assert_int_gt(launches_for(ctx, GPUARR_F32, 5000), 3);
    ck_assert_int_eq(launches_for(ctx, GPUARR_I32, 5000), 1);
    end_test();
}
END_TEST

/* The transform's first element is their sum, which overflows. */
START_TEST(the_fft_does_not_overflow_before_the_results_do)
{
    gpuarr_context *ctx = begin_on(TEST_HOST);
    const gpuarr *large = gpuarr_full(ctx, 0x1p126, GPUARR_F32, SHAPE(6));
    const gpuarr *quarters = gpuarr_full(ctx, 0.25, GPUARR_F32, SHAPE(4));
    expect("result", gpuarr_convolve(large, quarters, GPUARR_CONVOLVE_VALID, GPUARR_CONVOLVE_FFT),
           (const double[]){0x1p126, 0x1p126, 0x1p126}, 0);
    end_test();
}
END_TEST

void add_filter_tests(Suite *suite)
{
    TCase *filters = test_scoped_case(suite, "filters");
    tcase_add_loop_test(filters, direct_sums_are_exact, 0, TEST_BACKENDS);
    tcase_add_loop_test(filters, each_working_type, 0, TEST_BACKENDS);
    tcase_add_loop_test(filters, filters_have_two_derivatives, TEST_HOST, TEST_BACKENDS);
    TCase *fft = test_scoped_case(suite, "fft");
    tcase_add_loop_test(fft, the_fft_agrees, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(fft, nan_and_infinity_reach_only_their_windows, 0, TEST_BACKENDS);
    tcase_add_test(fft, only_long_filters_of_floats_go_by_fft);
    tcase_add_test(fft, the_fft_does_not_overflow_before_the_results_do);
}
