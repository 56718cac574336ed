/* sort, argsort and top_k. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../harness/backends.h"
#include "suite.h"

enum {
    SHARED = 70001 /* a row that the host's threads share */
};

/* The lengths lie around the sizes of the host's networks and of the devices' tiles. */
START_TEST(every_type_sorts_short_and_long_rows)
{
    static const int64_t shapes[][2] = {{3, 1},   {300, 2},  {40, 7},   {9, 17},   {5, 64},
                                        {3, 129}, {17, 257}, {2, 2048}, {1, 4096}, {2, 4099}};
    test_rig *rig = rig_open((test_backend)_i, 1);
    const int64_t longest = _i < TEST_HOST ? 9000 : SHARED;
    for (gpuarr_dtype dtype = 0; dtype < (int)ALL_DTYPES; dtype++) {
        if (!tries(rig, dtype, GPUARR_I64, GPUARR_F32))
            continue;
        for (int i = 0; i < COUNT_OF(shapes); i++) {
            expect_sorted(twin_random(rig, dtype, MIX_WIDE, 2, shapes[i]), -1);
            expect_sorted(twin_random(rig, dtype, MIX_HOLES, 2, shapes[i]), 1);
        }
        expect_sorted(twin_random(rig, dtype, MIX_WIDE, 1, &longest), 0);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(every_length_of_a_short_row)
{
    test_rig *rig = rig_open((test_backend)_i, 2);
    for (int64_t length = 1; length <= 600; length++) {
        expect_sorted(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(2, length)), 1);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(wide_keys_in_a_gpus_network)
{
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 3);
    rig_expect(rig, twin_argsort(twin_random(rig, GPUARR_F64, MIX_WIDE, SHAPE(3, 300)), 1));

    expect_top_k(twin_random(rig, GPUARR_F64, MIX_HOLES, SHAPE(2, 4500)), 5, 1, true, false);

    rig_close(rig);
}
END_TEST

START_TEST(any_axis_of_any_view)
{
    test_rig *rig = rig_open((test_backend)_i, 4);
    for (layout how = 0; how < LAYOUTS; how++) {
        if (!rig_is_thorough(rig) && how != LAYOUT_OFFSET)
            continue;
        const twin *a = twin_laid_out(rig, GPUARR_F32, MIX_HOLES, how, &(extents){3, {5, 4, 19}});
        for (int axis = rig_is_thorough(rig) ? -3 : 2; axis < 3; axis++) {
            expect_sorted(a, axis);
            expect_top_k(a, 2, axis, axis % 2, rig_is_thorough(rig));
        }
        expect_sorted(twin_laid_out(rig, GPUARR_F32, MIX_WIDE, how, &(extents){2, {2, 4200}}), 1);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(constants_pending_work_and_empty_arrays)
{
    test_rig *rig = rig_open(TEST_HOST, 5);
    expect_sorted(twin_full(rig, GPUARR_I32, 7, SHAPE(3, 400)), 1);
    expect_sorted(twin_arange(rig, GPUARR_I16, 500, -1, 1000), 0);
    expect_sorted(twin_cast(twin_random(rig, GPUARR_F32, MIX_SMALL, SHAPE(50)), GPUARR_I8), 0);
    for (int axis = 0; axis < 2; axis++) {
        expect_sorted(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(0, 3)), axis);
        expect_sorted(twin_random(rig, GPUARR_C64, MIX_WIDE, SHAPE(3, 0)), axis);
        expect_top_k(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(2, 3)), 0, axis, true, true);
    }
    rig_close(rig);
}
END_TEST

/* A few are selected, in one heat or many; more are cut from a sort. */
START_TEST(top_k_of_few_and_of_many)
{
    static const int64_t cases[][3] = {{7, 10, 10},    {30, 100, 3},     {3, 5000, 1},
                                       {2, 5000, 37},  {2, 5000, 256},   {2, 5000, 1500},
                                       {1, SHARED, 9}, {1, SHARED, 6000}};
    test_rig *rig = rig_open((test_backend)_i, 6);
    for (gpuarr_dtype dtype = 0; dtype < (int)ALL_DTYPES; dtype++) {
        if (!tries(rig, dtype, GPUARR_I64, GPUARR_F32))
            continue;
        const bool goes_long = dtype == GPUARR_F32 || dtype == GPUARR_I64 || dtype == GPUARR_F64;
        for (int i = 0; i < COUNT_OF(cases) && (goes_long || cases[i][1] < SHARED); i++) {
            const twin *a = twin_random(rig, dtype, i % 3 ? MIX_WIDE : MIX_HOLES, 2, cases[i]);
            expect_top_k(a, cases[i][2], 1, true, i < 3 && _i != TEST_CPU_SHAPE);
            expect_top_k(a, cases[i][2], 1, false, false);
        }
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

static number pattern_at(int pattern, int64_t i, test_random *random)
{
    switch (pattern) {
    case 0:
        return i;
    case 1:
        return -i;
    case 2:
        return i < SHARED / 2 ? i : SHARED - i;
    case 3:
        return i % 1000 == 0 ? i : 5;
    case 4:
        return ldexpl(1, (int)(i % 900));
    default: /* keys that differ only in their last bits, beside a few that widen the range */
        return i % 999 == 0 ? -0x1p1000L
                            : 1 + (number)test_random_int(random, 0, 300000) * DBL_EPSILON;
    }
}

START_TEST(patterns_that_trouble_pivots_and_packing)
{
    test_rig *rig = rig_open((test_backend)_i, 7);
    for (int pattern = 0; pattern < 6; pattern++) {
        twin *a = twin_new(rig, GPUARR_F64, SHAPE(SHARED));
        for (int64_t i = 0; i < a->size; i++)
            a->values[i] = pattern_at(pattern, i, &rig->random);
        twin_upload(a);
        assert_ok(gpuarr_set_threads(rig->ctx, (pattern + _i) % 2 ? 1 : 5));
        expect_sorted(a, 0);
        expect_top_k(a, 200, 0, pattern % 2 == 0, false);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(nans_go_last_and_keep_their_bits)
{
    static const uint32_t given[] = {0xFFC00001, 0x00000000, 0x7FC00002, 0x80000000, 0xFF800000,
                                     0x7F800001, 0x00000001, 0x7F800000, 0xFFFFFFFF, 0x00000000};
    static const uint32_t sorted[] = {0xFF800000, 0x80000000, 0x00000000, 0x00000000, 0x00000001,
                                      0x7F800000, 0x7F800001, 0x7FC00002, 0xFFFFFFFF, 0xFFC00001};
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *a = gpuarr_from_host(ctx, given, GPUARR_F32, SHAPE(COUNT_OF(given)));
    uint32_t got[COUNT_OF(given)];
    assert_ok(gpuarr_to_host(gpuarr_sort_axis(a, 0), got, sizeof got));
    ck_assert_mem_eq(got, sorted, sizeof got);
    assert_values(gpuarr_argsort_axis(a, 0), 4, 1, 3, 9, 6, 7, 0, 2, 5, 8);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

/* So many tiles that the places of one digit take a work-group several rounds. */
START_TEST(a_row_of_thousands_of_tiles)
{
    const int64_t length = test_full() ? 18000000 : 10500000; /* NVIDIA has larger tiles */
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    const test_counters before = test_counters_of(ctx);
    uint8_t *bytes = test_alloc(length, 1);
    int64_t counts[UINT8_MAX + 1] = {0};
    test_random random = {8};
    for (int64_t i = 0; i < length; i++)
        counts[bytes[i] = (uint8_t)test_random_bits(&random)]++;
    const gpuarr *a = gpuarr_from_host(ctx, bytes, GPUARR_U8, SHAPE(length));
    assert_ok(gpuarr_to_host(gpuarr_sort_axis(a, 0), bytes, (size_t)length));
    for (int64_t value = 0, i = 0; value <= UINT8_MAX; value++)
        for (const int64_t end = i + counts[value]; i < end; i++)
            if (bytes[i] != value)
                ck_abort_msg("element %lld is %d, not %d", (long long)i, bytes[i], (int)value);
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
    free(bytes);
}
END_TEST

void add_order_tests(Suite *suite)
{
    TCase *order = test_case(suite, "order");
    tcase_add_loop_test(order, every_type_sorts_short_and_long_rows, 0, TEST_BACKENDS);
    tcase_add_loop_test(order, every_length_of_a_short_row, 0, TEST_HOST + 1);
    tcase_add_test(order, wide_keys_in_a_gpus_network);
    add_for_host_and_gpu(order, any_axis_of_any_view);
    tcase_add_test(order, constants_pending_work_and_empty_arrays);
    tcase_add_loop_test(order, top_k_of_few_and_of_many, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(order, patterns_that_trouble_pivots_and_packing, 0, TEST_HOST + 1);

    TCase *bits = test_scoped_case(suite, "bits");
    tcase_add_loop_test(bits, nans_go_last_and_keep_their_bits, 0, TEST_BACKENDS);
    tcase_add_test(test_scoped_case(suite, "large"), a_row_of_thousands_of_tiles);
}
