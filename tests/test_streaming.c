/* Work that a device has no room for, which goes through it in chunks. Each chunk's inputs are
 * packed, so a few kernels serve all layouts. */
#include <math.h>
#include <stdio.h>

#include "harness/harness.h"
#include "harness/values.h"
#include "support/driver.h"

enum {
    LIMIT = 16 << 10,
    FLOATS = LIMIT / sizeof(float)
};

/* Without room in all, or for one buffer; or the first, on a device that shares the host's memory.
 */
typedef enum shortage {
    OF_MEMORY,
    OF_BUFFER,
    OF_SHARED_MEMORY,
    SHORTAGES
} shortage;

static test_rig *cramped_rig(test_backend backend, shortage kind)
{
    pretend_device.largest_buffer = kind == OF_BUFFER ? LIMIT : 0;
    test_rig *rig = rig_open(backend, kind);
    assert_ok(gpuarr_set_memory_limit(rig->ctx, kind == OF_BUFFER ? 0 : LIMIT));
    assert_ok(gpuarr_set_zero_copy(rig->ctx, kind == OF_SHARED_MEMORY));
    return rig;
}

static void check_streamed(test_rig *rig)
{
    const test_counters before = test_counters_of(rig->ctx);
    rig_clear(rig);
    ck_assert_msg(test_delta(&before, "streamed_chunks") >= 4, "%s was not streamed", rig->note);
    const gpuarr_device *device = gpuarr_preferred_device(rig->ctx);
    ck_assert_int_le(gpuarr_device_memory_peak(device), gpuarr_device_memory_limit(device));
}

/* The first of each pair has rows that fit in a chunk, and the second has not. Odd extents take
 * other kernels, so the last two are only for a full run. */
static const extents shapes[] = {
    {2, {132, 128}},
    {2, {4, FLOATS + 20}},
    {3, {3, 67, 85}},
    {3, {2, 3, FLOATS + 1}},
};

static int shape_count(void)
{
    return test_full() ? COUNT_OF(shapes) : 2;
}

START_TEST(maps_of_every_layout)
{
    test_rig *rig = cramped_rig(TEST_CPU_SHAPE, (shortage)_i);
    for (const extents *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        for (layout how = 0; how < LAYOUTS; how++) {
            snprintf(rig->note, sizeof rig->note, ", shape %td, layout %d", shape - shapes, how);
            const twin *a = twin_laid_out(rig, GPUARR_F32, MIX_WIDE, how, shape);
            const twin *b = twin_laid_out(rig, GPUARR_F32, MIX_WIDE, LAYOUT_TRANSPOSED, shape);
            rig_expect(rig, twin_apply(operation_named("sub"), OPERANDS(a, b)));
            check_streamed(rig);
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(outputs_of_several_types_from_positions_and_data)
{
    test_rig *rig = cramped_rig(TEST_CPU_SHAPE, OF_MEMORY);
    const int64_t count = 4 * FLOATS + 3;
    const twin *index = twin_arange(rig, GPUARR_I64, 5, 3, count);
    const twin *x = twin_random(rig, GPUARR_I32, MIX_WIDE, 1, &count);
    const twin *backwards = twin_slice(x, 0, GPUARR_NONE, GPUARR_NONE, -1);
    rig_expect(rig, twin_apply(operation_named("add"), OPERANDS(index, x)));
    rig_expect(rig, twin_apply(operation_named("less"), OPERANDS(x, backwards)));
    check_streamed(rig);
    rig_close(rig);
}
END_TEST

/* Reduces one axis, or all. A product needs data of its own, and the others share a kernel. */
static void check_reductions(test_rig *rig, gpuarr_dtype dtype, layout how, const extents *shape,
                             int axis)
{
    snprintf(rig->note, sizeof rig->note, ", shape %td, layout %d", shape - shapes, how);
    const reach over = {axis == shape->rank ? EVERY_AXIS : 1U << axis, .ddof = axis == 0};
    const reduction *prod = reduction_named("prod");
    rig_expect(rig, twin_reduce(prod, twin_laid_out(rig, dtype, MIX_UNIT, how, shape), over));
    check_streamed(rig);

    const twin *x = twin_laid_out(rig, dtype, MIX_SMALL, how, shape);
    for (const reduction *op = reductions; op < reductions + reduction_count; op++)
        if (op != prod)
            rig_expect(rig, twin_reduce(op, x, over));
    check_streamed(rig);
}

START_TEST(every_reduction_along_each_axis)
{
    static const layout layouts[] = {LAYOUT_DENSE, LAYOUT_TRANSPOSED, LAYOUT_REVERSED};
    test_rig *rig = cramped_rig(TEST_GPU_SHAPE, (shortage)_i);
    for (const extents *shape = shapes; shape < shapes + shape_count(); shape++)
        for (int axis = 0; axis <= shape->rank; axis++)
            for (int i = 0; i < COUNT_OF(layouts); i++)
                if (test_full() || i == (_i + axis) % COUNT_OF(layouts))
                    check_reductions(rig, GPUARR_F32, layouts[i], shape, axis);
    /* A broadcast is streamed only if what it repeats is too large. */
    for (int axis = 1; axis <= 2; axis++)
        check_reductions(rig, GPUARR_F32, LAYOUT_ROW, &shapes[1], axis);
    rig_close(rig);
}
END_TEST

START_TEST(reductions_of_every_type)
{
    test_rig *rig = cramped_rig(TEST_CPU_SHAPE, OF_MEMORY);
    for (int axis = 1; axis <= 2; axis++)
        for (const extents *shape = shapes; shape < shapes + 2; shape++)
            check_reductions(rig, (gpuarr_dtype)_i, LAYOUT_STEPPED, shape, axis);
    rig_close(rig);
}
END_TEST

START_TEST(reductions_with_a_broadcast_operand)
{
    test_rig *rig = cramped_rig(TEST_GPU_SHAPE, OF_MEMORY);
    for (const extents *shape = shapes; shape < shapes + shape_count(); shape++) {
        for (layout how = LAYOUT_ROW; how < LAYOUTS; how++) {
            for (int axis = 0; axis < shape->rank; axis++) {
                const twin *a = twin_laid_out(rig, GPUARR_F32, MIX_SMALL, LAYOUT_DENSE, shape);
                const twin *b = twin_laid_out(rig, GPUARR_F32, MIX_SMALL, how, shape);
                const twin *terms = twin_apply(operation_named("mul"), OPERANDS(a, b));
                rig_expect(rig,
                           twin_reduce(reduction_named("sum"), terms, (reach){.axes = 1U << axis}));
                check_streamed(rig);
            }
        }
    }
    rig_close(rig);
}
END_TEST

static gpuarr_context *cramped_context(bool zero_copy)
{
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_memory_limit(ctx, LIMIT));
    assert_ok(gpuarr_set_zero_copy(ctx, zero_copy));
    return ctx;
}

START_TEST(ties_and_nan_in_different_chunks)
{
    gpuarr_context *ctx = cramped_context(false);
    static number values[4 * FLOATS];
    values[FLOATS + 7] = values[3 * FLOATS] = -2;
    values[2 * FLOATS - 1] = values[2 * FLOATS] = 3;
    const gpuarr *x = vector_of(ctx, GPUARR_F32, COUNT_OF(values), values);
    assert_values(gpuarr_argmin(x), FLOATS + 7);
    assert_values(gpuarr_argmax(x), 2 * FLOATS - 1);

    values[3 * FLOATS + 1] = INFINITY;
    x = vector_of(ctx, GPUARR_F32, COUNT_OF(values), values);
    assert_values(gpuarr_mean(x), INFINITY);
    assert_values(gpuarr_var(x), NAN);

    values[2 * FLOATS + 9] = values[4 * FLOATS - 1] = NAN;
    x = vector_of(ctx, GPUARR_F32, COUNT_OF(values), values);
    assert_values(gpuarr_min(x), NAN);
    assert_values(gpuarr_argmin(x), 2 * FLOATS + 9);
    assert_values(gpuarr_argmax(x), 2 * FLOATS + 9);
    ck_assert_int_gt(gpuarr_counter(ctx, "streamed_chunks"), 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "streamed_chunks"),
                     gpuarr_counter(ctx, "device_launches"));
}
END_TEST

/* The inputs are small, and it is the partial sums that do not fit. */
START_TEST(a_reduction_of_a_vast_broadcast)
{
    test_need_cpu_shape();
    gpuarr_context *ctx = test_own(test_context(TEST_CPU_SHAPE));
    assert_ok(gpuarr_set_memory_limit(ctx, 4 * LIMIT));
    const gpuarr *rows = gpuarr_reshape(ramp(ctx, GPUARR_F32, 128), SHAPE(2, 64));
    const gpuarr *copies = gpuarr_broadcast_to(rows, SHAPE(1 << 14, 2, 64));
    assert_line(gpuarr_sum_axes(copies, AXES(0, 1), false), 64 << 14, 2 << 14);
    ck_assert_int_gt(gpuarr_counter(ctx, "streamed_chunks"), 0);
}
END_TEST

START_TEST(an_input_that_fills_the_device_makes_way)
{
    gpuarr_context *ctx = cramped_context(_i);
    const gpuarr *x = affine(gpuarr_arange(ctx, 0, FLOATS, 1, GPUARR_F32), 2);
    assert_ok(gpuarr_eval(x));
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_preferred_device(ctx)), LIMIT);
    assert_line(affine(x, 2), 3, 4);
    assert_line(x, 1, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "spills"), 1);
    ck_assert_int_gt(gpuarr_counter(ctx, "streamed_chunks"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("streaming");
    TCase *maps = test_scoped_case(suite, "maps");
    tcase_add_loop_test(maps, an_input_that_fills_the_device_makes_way, 0, 2);

    TCase *twins = test_case(suite, "layouts");
    tcase_add_loop_test(twins, maps_of_every_layout, 0, SHORTAGES);
    tcase_add_test(twins, outputs_of_several_types_from_positions_and_data);
    tcase_add_loop_test(twins, every_reduction_along_each_axis, 0, SHORTAGES);
    if (test_full()) {
        tcase_add_test(twins, reductions_with_a_broadcast_operand);
        tcase_add_loop_test(twins, reductions_of_every_type, 0, DTYPES);
    }

    TCase *totals = test_scoped_case(suite, "reductions");
    tcase_add_test(totals, ties_and_nan_in_different_chunks);
    tcase_add_test(totals, a_reduction_of_a_vast_broadcast);
    return suite;
}
