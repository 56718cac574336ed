/* Takes, and subscripts that hold arrays. */
#include "suite.h"

#include "../support/driver.h"

static const gpuarr_dtype index_types[] = {GPUARR_I64, GPUARR_I8,  GPUARR_U64, GPUARR_I16,
                                           GPUARR_I32, GPUARR_U16, GPUARR_U32, GPUARR_U8};

static void take_axis(const twin *a, const twin *indices, int axis)
{
    expect_taken(a, picks_by(a, 1, &axis, &indices),
                 gpuarr_take_axis(a->array, indices->array, axis - a->shape.rank));
}

static void take_along(const twin *a, const twin *indices, int axis)
{
    expect_taken(a, picks_along(a, indices, axis),
                 gpuarr_take_along_axis(a->array, indices->array, axis));
}

/* Types of one size share a kernel. */
START_TEST(every_type_is_taken)
{
    test_rig *rig = rig_open((test_backend)_i, 1);
    for (gpuarr_dtype dtype = 0; dtype < (int)ALL_DTYPES; dtype++) {
        const size_t size = number_types[dtype].size;
        if (!rig_is_thorough(rig) && size != 4)
            continue;
        const twin *a = twin_random(rig, dtype, MIX_WIDE, SHAPE(4, 25));
        for (int k = 0; k < COUNT_OF(index_types); k++) {
            if (!rig_is_thorough(rig) && index_types[k] != GPUARR_I32)
                continue;
            const twin *indices = random_indices(rig, index_types[k], a->size, SHAPE(3, 1501));
            expect_taken(a, picks_flat(a, indices), gpuarr_take(a->array, indices->array));
        }
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(any_view_is_taken_along_any_axis)
{
    test_rig *rig = rig_open((test_backend)_i, 2);
    const extents shape = {3, {5, 6, 8}};
    for (layout how = 0; how < LAYOUTS; how++) {
        if (!rig_is_thorough(rig) && how != LAYOUT_REVERSED)
            continue;
        const twin *a = twin_laid_out(rig, GPUARR_F32, MIX_WIDE, how, &shape);
        for (int axis = 0; axis < shape.rank; axis++) {
            extents lines = shape;
            lines.of[axis] = 7;
            take_along(a, random_indices(rig, GPUARR_I32, shape.of[axis], 3, lines.of), axis);
            if (!rig_is_thorough(rig))
                continue;
            lines.of[(axis + 1) % 3] = 1;
            take_along(a, random_indices(rig, GPUARR_I32, shape.of[axis], 3, lines.of), axis);
            const twin *indices = random_indices(rig, GPUARR_I32, shape.of[axis], SHAPE(2, 9));
            take_axis(a, twin_transpose(twin_slice(indices, 1, 7, 0, -2)), axis);
            take_axis(a, twin_index(twin_index(indices, 0, 1), 0, 3), axis);
        }
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* Rows move as wider elements where their length and their start allow it. */
START_TEST(rows_of_any_length_are_taken)
{
    test_rig *rig = rig_open((test_backend)_i, 3);
    static const int64_t lengths[] = {48, 40001, 2, 3, 4, 8, 16};
    for (int i = 0; i < (rig_is_thorough(rig) ? COUNT_OF(lengths) : 1); i++) {
        const twin *a = twin_random(rig, GPUARR_I8, MIX_WIDE, SHAPE(9, lengths[i] + 16));
        const twin *indices = random_indices(rig, GPUARR_I64, 9, SHAPE(i == 1 ? 3 : 600));
        for (int start = 16; start > (rig_is_thorough(rig) ? 0 : 15); start /= 2)
            take_axis(twin_slice(a, 1, start, start + lengths[i], 1), indices, 0);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(several_arrays_broadcast_and_are_placed_as_in_numpy)
{
    test_rig *rig = rig_open((test_backend)_i, 4);
    const twin *a = twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(3, 4, 5, 6));
    static const int pairs[][2] = {{1, 3}, {1, 2}, {0, 1}, {0, 3}, {2, 3}};
    for (int i = 0; i < (rig_is_thorough(rig) ? COUNT_OF(pairs) : 1); i++) {
        const int *axes = pairs[i];
        const twin *rows = random_indices(rig, GPUARR_I64, a->shape.of[axes[0]], SHAPE(7, 1));
        const twin *columns = random_indices(rig, GPUARR_U8, a->shape.of[axes[1]], SHAPE(2));
        expect_taken(
            a, picks_by(a, 2, axes, (const twin *[]){rows, columns}),
            gpuarr_index(a->array, 2, axes, (const gpuarr *[]){rows->array, columns->array}));
    }
    rig_close(rig);
}
END_TEST

START_TEST(constants_and_empty_arrays_are_taken)
{
    test_rig *rig = rig_open(TEST_HOST, 5);
    const twin *a = twin_random(rig, GPUARR_F64, MIX_WIDE, SHAPE(3, 4));
    take_axis(a, twin_full(rig, GPUARR_I32, -2, SHAPE(2, 2)), 1);
    take_axis(a, twin_scalar(rig, GPUARR_I64, 2), 0);
    take_axis(a, twin_arange(rig, GPUARR_I64, 3, -1, 4), 1);
    take_axis(a, random_indices(rig, GPUARR_I64, 1, SHAPE(0, 2)), 0);
    take_axis(twin_full(rig, GPUARR_F32, 7, SHAPE(3, 4)),
              random_indices(rig, GPUARR_I8, 3, SHAPE(5)), 0);
    take_axis(twin_full(rig, GPUARR_F32, 7, SHAPE(3, 0)),
              random_indices(rig, GPUARR_I8, 3, SHAPE(5)), 0);
    take_along(twin_slice(a, 0, 1, 2, 1), random_indices(rig, GPUARR_I64, 4, SHAPE(6, 2)), 1);
    rig_close(rig);
}
END_TEST

START_TEST(positions_pass_32_bits)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const gpuarr *a = gpuarr_broadcast_to(evaluate(ctx, "[[5], [7]]"), SHAPE(2, INT64_C(1) << 34));
    const test_counters before = test_counters_of(ctx);
    assert_holds(GPUARR_EXPR(ctx, "take(a, [2**33 + 1, -2**34], axis=1)", a), SHAPE(2, 2), 5, 5, 7,
                 7);
    test_assert_ran_on(&before, (test_backend)_i);
    double item = 0;
    assert_error(gpuarr_item(gpuarr_slice_at(GPUARR_EXPR(ctx, "take(a, [2**34], axis=1)", a), 0, 0),
                             &item) != GPUARR_OK,
                 GPUARR_ERROR_SHAPE, "index 17179869184", "extent 17179869184");
}
END_TEST

START_TEST(a_device_without_doubles_moves_them)
{
    pretend_device.lack_doubles = true;
    pretend_device.largest_group = 24;
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 6);
    take_axis(twin_random(rig, GPUARR_F64, MIX_WIDE, SHAPE(50)),
              random_indices(rig, GPUARR_I32, 50, SHAPE(333)), 0);
    rig_close(rig);
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
}
END_TEST

START_TEST(subscripts_are_numpys)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = evaluate(ctx, "arange(24).reshape(2, 3, 4)");
    assert_holds(GPUARR_EXPR(ctx, "a[a % 7 == 0]", a), SHAPE(4), 0, 7, 14, 21);
    assert_holds(GPUARR_EXPR(ctx, "a[:, [True, False, True], 1]", a), SHAPE(2, 2), 1, 9, 13, 21);
    assert_holds(GPUARR_EXPR(ctx, "a[..., a[0] > 9]", a), SHAPE(2, 2), 10, 11, 22, 23);
    assert_holds(GPUARR_EXPR(ctx, "a[1, :, [0, -1]]", a), SHAPE(2, 3), 12, 16, 20, 15, 19, 23);
    assert_holds(GPUARR_EXPR(ctx, "a[1][:, [0, -1]]", a), SHAPE(3, 2), 12, 15, 16, 19, 20, 23);
    assert_holds(GPUARR_EXPR(ctx, "a[:, [2], None, [3]]", a), SHAPE(1, 2, 1), 11, 23);
    assert_holds(GPUARR_EXPR(ctx, "a[:, [2], ..., [3]]", a), SHAPE(1, 2), 11, 23);
    assert_holds(GPUARR_EXPR(ctx, "a[::-1, [2], [3]]", a), SHAPE(2, 1), 23, 11);
    assert_holds(GPUARR_EXPR(ctx, "a[[[0], [1]], (1, 2), 0]", a), SHAPE(2, 2), 4, 8, 16, 20);
    assert_holds(GPUARR_EXPR(ctx, "a[0, 0, True, 2:]", a), SHAPE(1, 2), 2, 3);
    assert_holds(GPUARR_EXPR(ctx, "a[1, argmax(a[0, :, 0])]", a), SHAPE(4), 20, 21, 22, 23);
    assert_holds(GPUARR_EXPR(ctx, "take(a, [25, -25], mode='wrap')", a), SHAPE(2), 1, 23);
    assert_holds(GPUARR_EXPR(ctx, "take(a[1, 0], [9, -1], -1, mode='clip')", a), SHAPE(2), 15, 12);
    assert_holds(GPUARR_EXPR(ctx, "take_along_axis(a, [5, -1], None)", a), SHAPE(2), 5, 23);
    assert_holds(GPUARR_EXPR(ctx, "array(a[[]].shape)", a), SHAPE(3), 0, 3, 4);
    assert_holds(GPUARR_EXPR(ctx, "array(a[False].shape)", a), SHAPE(4), 0, 2, 3, 4);
}
END_TEST

void add_read_tests(Suite *suite)
{
    TCase *twins = test_case(suite, "reads");
    tcase_add_loop_test(twins, every_type_is_taken, TEST_HOST, TEST_BACKENDS);
    add_for_host_and_gpu(twins, any_view_is_taken_along_any_axis);
    add_for_host_and_gpu(twins, rows_of_any_length_are_taken);
    add_for_host_and_gpu(twins, several_arrays_broadcast_and_are_placed_as_in_numpy);
    tcase_add_test(twins, constants_and_empty_arrays_are_taken);
    tcase_add_test(twins, a_device_without_doubles_moves_them);
    TCase *texts = test_scoped_case(suite, "subscripts");
    add_for_host_and_gpu(texts, positions_pass_32_bits);
    tcase_add_test(texts, subscripts_are_numpys);
}
