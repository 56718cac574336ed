/* The host's transforms against their definition, for each way of planning a length. */
#include "suite.h"

static const gpuarr_dtype parts[] = {GPUARR_F32, GPUARR_F64};

/* Every kind in both types. The norm and the offset take turns. */
static void check_shape_on(gpuarr_context *ctx, test_backend backend, int64_t outer, int64_t length,
                           int64_t inner)
{
    for (int i = 0; i < 2 * KINDS; i++)
        check_problem(ctx, backend,
                      (problem){(kind)(i / 2), parts[i % 2], outer, length, inner,
                                (gpuarr_fft_norm)((length + i) % 3), (length + i / 2) % 2});
}

/* There are more lines than a vector has lanes, and some are left over. */
START_TEST(every_short_length_is_right)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    for (int64_t length = 1; length <= (test_full() ? 300 : 36); length++)
        check_shape_on(ctx, _i, 19, length, 1);
}
END_TEST

static const int64_t shapes[][3] = {
    {17, 127, 1},    /* the largest radix */
    {17, 1000, 1},   /* long rows, swept across */
    {1, 256, 1},     /* the smallest matrix */
    {3, 4096, 1},    /* one of whole tiles */
    {2, 1001, 1},    /* too narrow to be one */
    {1, 17 * 38, 1}, /* with part of a tile */
    {2, 25 * 49, 1}, /* odd */
    {3, 131, 1},     /* the shortest convolution */
    {2, 262, 1},     /* one of real pairs */
    {1, 4099, 1},    /* a long one */
    {2, 12, 21},     /* columns */
    {1, 105, 8},     /* the fewest of them */
    {2, 30, 3},      /* too few, which are moved to the end */
    {1, 131, 9},     /* as are these */
};

START_TEST(each_kind_of_plan_is_right)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    for (int i = 0; i < COUNT_OF(shapes); i++)
        check_shape_on(ctx, _i, shapes[i][0], shapes[i][1], shapes[i][2]);
}
END_TEST

static const problem large[] = {
    {FFT, GPUARR_F32, 1, 1 << 17, 1, .offset = 0}, {IFFT, GPUARR_F64, 1, 50021, 1, .offset = 1},
    {RFFT, GPUARR_F32, 2, 100000, 1, .offset = 1}, {IRFFT, GPUARR_F64, 1, 65538, 1, .offset = 0},
    {RFFT, GPUARR_F64, 1, 59049, 1, .offset = 0},  {IRFFT, GPUARR_F32, 1, 50625, 1, .offset = 0},
    {FFT, GPUARR_F64, 31, 1031, 1, .offset = 0},   {RFFT, GPUARR_F32, 999, 64, 1, .offset = 0},
    {IFFT, GPUARR_F32, 3, 96, 203, .offset = 0},
};

START_TEST(threads_change_no_result)
{
    const problem p = large[_i];
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    assert_ok(gpuarr_set_threads(ctx, 3));
    check_problem(ctx, TEST_HOST, p);
    const gpuarr *a = noise(ctx, p.part, SHAPE(p.outer, p.length, p.inner));
    const gpuarr *shared = transformed(a, p.kind, 1, p.length, p.norm);
    assert_ok(gpuarr_eval(shared));
    assert_ok(gpuarr_set_threads(ctx, 1));
    assert_values(gpuarr_all(gpuarr_equal(shared, transformed(a, p.kind, 1, p.length, p.norm))), 1);
}
END_TEST

START_TEST(plans_that_were_dropped_come_back)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int round = 0; round < 3; round++) {
        for (int64_t length = 2; length < 42; length++)
            check_problem(ctx, TEST_HOST, (problem){FFT, GPUARR_F32, 1, length, .inner = 1});
        if (round == 1)
            assert_ok(gpuarr_trim(ctx));
    }
}
END_TEST

void add_length_tests(Suite *suite)
{
    TCase *lengths = test_scoped_case(suite, "lengths");
    tcase_add_loop_test(lengths, every_short_length_is_right, 0, TEST_HOST + 1);
    tcase_add_loop_test(lengths, each_kind_of_plan_is_right, 0, TEST_HOST + 1);
    tcase_add_loop_test(lengths, threads_change_no_result, 0, COUNT_OF(large));
    tcase_add_test(lengths, plans_that_were_dropped_come_back);
}
