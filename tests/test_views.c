/* Slices, transposes, reshapes and broadcasts, of stored arrays and of pending ones. */
#include "harness/harness.h"
#include "harness/values.h"

static const twin *doubled(const twin *x)
{
    return twin_apply(operation_named("add"), OPERANDS(x, x));
}

START_TEST(every_slice_of_a_short_vector)
{
    static const int64_t values[] = {
        GPUARR_NONE, INT64_MIN + 1, -7, -6, -5, -4, -2, -1, 0, 1, 2, 4, 5, 6, INT64_MAX,
    };
    const int count = COUNT_OF(values);
    test_rig *rig = rig_open(TEST_HOST, 1);
    for (int64_t length = 0; length <= 5; length++) {
        const twin *x =
            twin_laid_out(rig, GPUARR_I64, MIX_UNIT, LAYOUT_STEPPED, &(extents){1, {length}});
        for (int i = 0; i < count * count * count; i++) {
            const int64_t step = values[i / count / count];
            if (step != 0)
                twin_check(twin_slice(x, 0, values[i % count], values[i / count % count], step));
        }
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(every_permutation_of_four_axes)
{
    test_rig *rig = rig_open(TEST_HOST, 2);
    const twin *x = twin_random(rig, GPUARR_F32, MIX_UNIT, SHAPE(2, 3, 17, 35));
    for (int i = 0; i < 256; i++) {
        const int axes[] = {i & 3, i >> 2 & 3, i >> 4 & 3, i >> 6};
        if ((1 << axes[0] | 1 << axes[1] | 1 << axes[2] | 1 << axes[3]) == 15) {
            twin_check(twin_permute(x, axes));
            twin_check(twin_permute(doubled(x), axes));
        } else {
            assert_error(!gpuarr_transpose_axes(x->array, 4, axes), GPUARR_ERROR_SHAPE,
                         "transpose");
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(every_layout_is_read_and_reshaped)
{
    static const extents shapes[] = {
        {1, {360}},      {2, {24, 15}},         {2, {4, 90}},      {2, {15, 24}},
        {3, {15, 6, 4}}, {5, {2, 2, 6, 1, 15}}, {4, {4, 6, 3, 5}},
    };
    test_rig *rig = rig_open(TEST_HOST, 3);
    for (int i = 0; i < LAYOUTS * DTYPES; i++) {
        const twin *x = twin_laid_out(rig, (gpuarr_dtype)(i % DTYPES), MIX_UNIT,
                                      (layout)(i / DTYPES), &(extents){3, {4, 6, 15}});
        for (int to = 0; to < COUNT_OF(shapes); to++) {
            twin_check(twin_reshape(x, shapes[to].rank, shapes[to].of));
            twin_check(twin_transpose(twin_reshape(doubled(x), shapes[to].rank, shapes[to].of)));
        }
        twin_check(x);
    }
    rig_close(rig);
}
END_TEST

START_TEST(views_of_a_result_on_the_device)
{
    test_rig *rig = rig_open((test_backend)_i, 4);
    const twin *x = doubled(twin_random(rig, GPUARR_F32, MIX_UNIT, SHAPE(67, 130)));
    assert_ok(gpuarr_eval(x->array));
    twin_check(twin_index(x, 0, -2));
    twin_check(twin_slice(x, 0, 5, 9, 1));
    twin_check(twin_index(x, 1, 3));
    twin_check(twin_transpose(x));
    twin_check(twin_broadcast(twin_index(x, 0, 1), &(extents){2, {3, 130}}));
    rig_close(rig);
}
END_TEST

START_TEST(views_share_storage)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *x = gpuarr_reshape(ramp(ctx, GPUARR_F32, 24), SHAPE(2, -1, 4));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *corner =
        gpuarr_slice(x, 2, (const int64_t[]){1, GPUARR_NONE}, (const int64_t[]){GPUARR_NONE, 0},
                     (const int64_t[]){GPUARR_NONE, -1});
    const gpuarr *views[] = {corner, gpuarr_transpose_axes(x, AXES(-1, 0, -2)),
                             gpuarr_reshape(gpuarr_slice_axis(x, -1, 0, 4, 2), SHAPE(6, 2)),
                             gpuarr_broadcast_to(x, SHAPE(1000, 2, 3, 4))};
    assert_ok(gpuarr_eval_many(COUNT_OF(views), views));
    ck_assert_int_eq(test_launches(&before), 0);
    assert_delta(&before, "host_pool_misses", 0);
    assert_shape(corner, 1, 2, 4);
    assert_shape(views[1], 4, 2, 3);
    assert_values(corner, 20, 21, 22, 23, 16, 17, 18, 19);
}
END_TEST

START_TEST(bad_views_are_named)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *x = gpuarr_ones(ctx, GPUARR_F32, SHAPE(2, 3));
    const gpuarr *empty = gpuarr_ones(ctx, GPUARR_F32, SHAPE(0, 3));
    const int64_t big = INT64_C(1) << 32;
    const int64_t ones[] = {1, 1, 1};
    const gpuarr_status shape = GPUARR_ERROR_SHAPE;

    assert_error(!gpuarr_reshape(x, SHAPE(4, 2)), shape, "reshape", "(2, 3)", "(4, 2)");
    assert_error(!gpuarr_reshape(x, SHAPE(4, -1)), shape, "reshape", "(4, -1)");
    assert_error(!gpuarr_reshape(x, SHAPE(-1, -1)), shape, "reshape", "-1");
    assert_error(!gpuarr_reshape(x, SHAPE(-2, -3)), shape, "reshape", "-2");
    assert_error(!gpuarr_reshape(empty, SHAPE(0, -1)), shape, "reshape", "(0, -1)");
    assert_shape(gpuarr_reshape(empty, SHAPE(5, -1)), 5, 0);
    assert_error(!gpuarr_reshape(empty, SHAPE(big, big)), GPUARR_ERROR_LIMIT, "reshape");
    assert_error(!gpuarr_reshape(x, 2, NULL), GPUARR_ERROR_ARGUMENT, "reshape", "NULL");

    assert_error(!gpuarr_transpose_axes(x, AXES(0)), shape, "transpose");
    assert_error(!gpuarr_transpose_axes(x, AXES(0, 2)), shape, "transpose", "axis 2");
    assert_error(!gpuarr_transpose_axes(x, 2, NULL), GPUARR_ERROR_ARGUMENT, "transpose", "NULL");

    assert_error(!gpuarr_slice_axis(x, 0, 0, 1, 0), GPUARR_ERROR_ARGUMENT, "slice", "step");
    assert_error(!gpuarr_slice_axis(x, -3, 0, 1, 1), shape, "slice", "axis -3");
    assert_error(!gpuarr_slice(x, 3, ones, ones, ones), shape, "slice", "3");
    assert_error(!gpuarr_slice(x, 1, ones, NULL, ones), GPUARR_ERROR_ARGUMENT, "slice", "NULL");
    assert_error(!gpuarr_slice_at(x, 1, 3), shape, "slice_at: ", "3");
    assert_error(!gpuarr_slice_at(x, 1, -4), shape, "slice_at: ", "-4");
    assert_error(!gpuarr_slice_at(empty, 0, 0), shape, "slice_at: ");

    assert_error(!gpuarr_broadcast_to(x, SHAPE(3)), shape, "broadcast_to", "(2, 3)", "(3,)");
    assert_error(!gpuarr_broadcast_to(x, SHAPE(2, 1)), shape, "broadcast_to", "(2, 1)");
    assert_error(!gpuarr_broadcast_to(x, SHAPE(big, big, 2, 3)), GPUARR_ERROR_LIMIT, "broadcast");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("views");
    TCase *values = test_case(suite, "values");
    tcase_add_test(values, every_slice_of_a_short_vector);
    tcase_add_test(values, every_permutation_of_four_axes);
    tcase_add_test(values, every_layout_is_read_and_reshaped);
    tcase_add_loop_test(values, views_of_a_result_on_the_device, TEST_CPU_SHAPE, TEST_BACKENDS);

    TCase *calls = test_scoped_case(suite, "calls");
    tcase_add_test(calls, views_share_storage);
    tcase_add_test(calls, bad_views_are_named);
    return suite;
}
