/* The kernels that keep data close: reductions folded into the rows that read them, and tiles for
 * transposes and stencils. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/harness.h"
#include "harness/values.h"
#include "support/driver.h"

enum {
    LONGEST_FOLD = 8192
};

static const twin *apply(const char *name, const twin *a, const twin *b)
{
    return twin_apply(operation_named(name), OPERANDS(a, b));
}

static const twin *by_row(const char *name, const twin *x, uint32_t axes)
{
    return twin_reduce(reduction_named(name), x, (reach){axes, true, 0});
}

static int64_t launches_to_check(const twin *result)
{
    const test_counters before = test_counters_of(result->rig->ctx);
    assert_ok(gpuarr_eval(result->array));
    const int64_t launches = test_launches(&before);
    twin_check(result);
    return launches;
}

/* Each of three reductions, of two types, needs the one before. All of it is exact. */
static const twin *chain_of_folds(const twin *x, uint32_t axes)
{
    const twin *below = apply("sub", x, by_row("max", x, axes));
    const twin *shifted = apply("add", below, by_row("argmin", below, axes));
    return apply("sub", shifted, by_row("sum", shifted, axes));
}

START_TEST(rows_of_any_length)
{
    static const int64_t lengths[] = {12, 256, 4096, 3,   131,  2,    16,
                                      63, 64,  513,  700, 4099, 8188, LONGEST_FOLD};
    test_rig *rig = rig_open((test_backend)_i, 1);
    for (int i = 0; i < (rig_is_thorough(rig) ? COUNT_OF(lengths) : 5); i++) {
        const twin *x =
            twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(lengths[i] < 1000 ? 71 : 3, lengths[i]));
        ck_assert_int_eq(launches_to_check(chain_of_folds(x, 2)), 1);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(rows_of_several_axes_and_any_layout)
{
    test_rig *rig = rig_open((test_backend)_i, 2);
    for (layout how = 0; how < LAYOUTS; how++) {
        for (int first = 0; first < 3; first++) {
            if (!rig_is_thorough(rig) && (how != LAYOUT_PADDED || first != 1))
                continue;
            snprintf(rig->note, sizeof rig->note, ", layout %d, from axis %d", how, first);
            const twin *x =
                twin_laid_out(rig, GPUARR_I32, MIX_WIDE, how, &(extents){3, {5, 7, 19}});
            ck_assert_int_eq(launches_to_check(chain_of_folds(x, 7U >> first << first)), 1);
            rig_clear(rig);
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(what_cannot_fold_takes_a_launch_each)
{
    test_rig *rig = rig_open(TEST_HOST, 3);
    const twin *square = twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(9, 9));
    const twin *longer = twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(2, LONGEST_FOLD + 1));
    const twin *results[] = {
        apply("sub", longer, by_row("max", longer, 2)),
        apply("sub", square, by_row("max", square, 1)),
        apply("sub", square, twin_transpose(by_row("max", square, 2))),
        apply("sub", square, twin_slice(by_row("max", square, 2), 0, GPUARR_NONE, GPUARR_NONE, -1)),
        by_row("min", apply("sub", square, by_row("max", square, 2)), 1),
    };
    for (int i = 0; i < COUNT_OF(results); i++)
        ck_assert_int_eq(launches_to_check(results[i]), 2);
    rig_close(rig);
}
END_TEST

START_TEST(a_folded_reduction_is_kept_for_other_readers)
{
    test_rig *rig = rig_open(TEST_HOST, 4);
    const twin *x = twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(40, 600));
    const twin *top = by_row("max", x, 2);
    ck_assert_int_eq(launches_to_check(by_row("sum", apply("sub", x, top), 2)), 1);
    ck_assert_int_eq(launches_to_check(top), 0);
    rig_close(rig);
}
END_TEST

static void check_normalised(const number *x, const number *got, int length)
{
    number mean = 0;
    number variance = 0;
    for (int i = 0; i < length; i++)
        mean += x[i] / length;
    for (int i = 0; i < length; i++)
        variance += (x[i] - mean) * (x[i] - mean) / length;
    for (int i = 0; i < length; i++) {
        const number expected = (x[i] - mean) * expl(-logl(variance) / 2) * x[length - 1 - i];
        if (!(fabsl(got[i] - expected) <= 2e-6L))
            ck_abort_msg("column %d is %Lg, not %Lg", i, got[i], expected);
    }
}

/* It is large enough for the functions of the variance to be worth storing, if they did not fold.
 */
START_TEST(a_normalisation_of_the_users_is_one_launch)
{
    enum {
        ROWS = 400,
        LENGTH = 100
    };
    test_rig *rig = rig_open((test_backend)_i, 5);
    float *data = test_random_data(&rig->random, GPUARR_F32, (int64_t)ROWS * LENGTH);
    gpuarr *x = gpuarr_from_host(rig->ctx, data, GPUARR_F32, SHAPE(ROWS, LENGTH));
    gpuarr *y = GPUARR_EXPR(rig->ctx,
                            "(x - mean(x, axis=1, keepdims=True)) * "
                            "exp(-log(var(x, axis=1, keepdims=True)) / 2) * x[:, ::-1]",
                            x);
    const test_counters before = test_counters_of(rig->ctx);
    number *got = values_of(y);
    ck_assert_int_eq(test_launches(&before), 1);
    number *given = values_of(x);
    for (ptrdiff_t row = 0; row < ROWS; row++)
        check_normalised(given + row * LENGTH, got + row * LENGTH, LENGTH);
    free(given);
    free(got);
    free(data);
    gpuarr_free(y);
    gpuarr_free(x);
    rig_close(rig);
}
END_TEST

START_TEST(rows_are_streamed_whole)
{
    test_rig *rig = rig_open(TEST_CPU_SHAPE, 6);
    assert_ok(gpuarr_set_memory_limit(rig->ctx, 1 << 16));
    assert_ok(gpuarr_set_zero_copy(rig->ctx, false));
    twin_check(chain_of_folds(twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(256, 256)), 2));
    ck_assert_int_ge(test_delta(&rig->opened, "streamed_chunks"), 4);
    rig_close(rig);
}
END_TEST

static const twin *differences(const twin *x)
{
    const twin *below = twin_slice(twin_slice(x, 0, 1, GPUARR_NONE, 1), 1, 1, GPUARR_NONE, 1);
    return apply("sub", below, twin_slice(twin_slice(x, 0, 0, -1, 1), 1, 0, -1, 1));
}

static const twin *turned_sum(test_rig *rig, int64_t rows, int64_t columns)
{
    return apply("add",
                 twin_transpose(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(columns, rows))),
                 twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(rows, columns)));
}

START_TEST(tiles_with_ragged_edges)
{
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 7);
    twin_check(turned_sum(rig, 131, 200));
    twin_check(turned_sum(rig, 128, 128));
    twin_check(differences(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(42, 300))));

    /* Two inputs of different sizes are turned along the first axis, and one along another. */
    const twin *a = twin_random(rig, GPUARR_F64, MIX_WIDE, SHAPE(33, 17, 2, 19));
    const twin *b = twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(33, 17, 2, 19));
    const twin *c = twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(19, 33, 17, 2));
    twin_check(apply("add", apply("mul", twin_transpose(a), twin_transpose(b)),
                     twin_permute(c, (const int[]){0, 3, 2, 1})));
    rig_close(rig);
}
END_TEST

START_TEST(small_and_odd_work_groups)
{
    pretend_device.largest_group = 24;
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 8);
    twin_check(chain_of_folds(twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(3, 4099)), 2));
    twin_check(turned_sum(rig, 131, 200));
    twin_check(differences(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(42, 300))));
    rig_close(rig);
}
END_TEST

START_TEST(a_tile_is_no_wider_than_its_work_group)
{
    pretend_device.largest_group = 7;
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 9);
    twin_check(turned_sum(rig, 19, 21));
    rig_close(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("skeletons");
    TCase *rows = test_case(suite, "rows");
    tcase_add_loop_test(rows, rows_of_any_length, 0, TEST_BACKENDS);
    tcase_add_loop_test(rows, rows_of_several_axes_and_any_layout, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(rows, what_cannot_fold_takes_a_launch_each);
    tcase_add_test(rows, a_folded_reduction_is_kept_for_other_readers);
    tcase_add_loop_test(rows, a_normalisation_of_the_users_is_one_launch, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(rows, rows_are_streamed_whole);
    TCase *tiles = test_case(suite, "tiles");
    tcase_add_test(tiles, tiles_with_ragged_edges);
    tcase_add_test(tiles, small_and_odd_work_groups);
    tcase_add_test(tiles, a_tile_is_no_wider_than_its_work_group);
    return suite;
}
