/* Joining arrays, and assigning to slices. */
#include "suite.h"

static int64_t buffers_taken(const test_counters *before, test_backend backend)
{
    return test_is_device(backend)
               ? test_delta(before, "pool_hits") + test_delta(before, "pool_misses")
               : test_delta(before, "host_pool_hits") + test_delta(before, "host_pool_misses");
}

/* Joining */

static void expect_joined(int count, const twin *const *parts, int axis, bool stacks)
{
    const twin *first = parts[0];
    const gpuarr *arrays[4];
    extents shape = first->shape;
    for (int moved = shape.rank; stacks && moved > axis; moved--)
        shape.of[moved] = shape.of[moved - 1];
    shape.rank += stacks;
    shape.of[axis] = 0;
    for (int i = 0; i < count; i++) {
        arrays[i] = parts[i]->array;
        shape.of[axis] += stacks ? 1 : parts[i]->shape.of[axis];
    }
    twin *result = twin_new(first->rig, first->dtype, shape.rank, shape.of);
    int64_t rows = 1;
    for (int outer = 0; outer < axis; outer++)
        rows *= shape.of[outer];
    for (int64_t row = 0, next = 0; row < rows; row++)
        for (int i = 0; i < count; i++)
            for (int64_t length = parts[i]->size / rows, k = 0; k < length; k++)
                twin_copy(result, next++, parts[i], row * length + k);
    gpuarr *array = (stacks ? gpuarr_stack : gpuarr_concatenate)(count, arrays, axis - shape.rank);
    twin_check(twin_bind(result, array, "%s(%s, %d)", stacks ? "stack" : "concatenate", first->text,
                         axis));
}

static void check_joins(const twin *x)
{
    const bool is_thorough = rig_is_thorough(x->rig);
    for (int axis = is_thorough ? 0 : 2; axis < 3; axis++) {
        const twin *parts[] = {twin_slice(x, axis, 1, 2, 1), twin_slice(x, axis, 0, 0, 1), x,
                               twin_slice(x, axis, GPUARR_NONE, GPUARR_NONE, -2)};
        expect_joined(4, parts, axis, false);
    }
    const twin *parts[] = {x, twin_slice(x, 1, GPUARR_NONE, GPUARR_NONE, -1), x};
    for (int axis = is_thorough ? 0 : 3; axis <= 3; axis++)
        expect_joined(3, parts, axis, true);
}

START_TEST(joins_of_every_operand)
{
    for_each_operand((test_backend)_i, &(extents){3, {3, 4, 37}}, check_joins);
}
END_TEST

/* One launch for each array, into one buffer, leaves no room for work that grows faster. */
START_TEST(a_thousand_arrays_share_one_buffer)
{
    enum {
        COUNT = 1000,
        LENGTH = 48
    };
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const gpuarr *all = ramp(ctx, GPUARR_F32, COUNT * LENGTH);
    const gpuarr *parts[COUNT];
    for (int i = 0; i < COUNT; i++)
        parts[i] = affine(gpuarr_slice_axis(all, 0, i * LENGTH, (i + 1) * LENGTH, 1), 2);
    const test_counters before = test_counters_of(ctx);
    assert_line(gpuarr_concatenate(COUNT, parts, 0), 1, 2);
    ck_assert_int_eq(test_launches(&before), COUNT);
    ck_assert_int_le(buffers_taken(&before, (test_backend)_i), 2);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

/* Assigning */

/* Finds the elements of a slice by slicing their numbers. */
static void expect_assigned(const twin *x, int axis, const int64_t *slice, const twin *value)
{
    test_rig *rig = x->rig;
    const twin *numbers =
        twin_reshape(twin_arange(rig, GPUARR_I64, 0, 1, x->size), x->shape.rank, x->shape.of);
    const twin *places = twin_slice(numbers, axis, slice[0], slice[1], slice[2]);
    twin *result = twin_new(rig, x->dtype, x->shape.rank, x->shape.of);
    for (int64_t i = 0; i < x->size; i++)
        twin_copy(result, i, x, i);
    for (int64_t i = 0; i < places->size; i++)
        twin_copy(result, (int64_t)places->values[i], value, twin_place(value, &places->shape, i));
    gpuarr *a = gpuarr_keep(x->array);
    assert_ok(gpuarr_set_slice_axis(a, axis, slice[0], slice[1], slice[2], value->array));
    twin_check(twin_bind(result, a, "set_slice(%s, %d, %s)", x->text, axis, value->text));
}

static void check_assignments(const twin *x)
{
    const int64_t none = GPUARR_NONE;
    expect_assigned(x, 1, LIST(1, none, 1), twin_slice(x, 1, 0, -1, 1));
    expect_assigned(x, 1, LIST(-2, 3, -3), twin_slice(x, 1, 0, 1, 1));
    if (rig_is_thorough(x->rig)) {
        expect_assigned(x, 0, LIST(none, none, -1), x);
        expect_assigned(x, 0, LIST(none, none, none), twin_index(x, 0, 2));
        expect_assigned(x, 0, LIST(0, 100, 2), twin_full(x->rig, x->dtype, 1, 0, NULL));
        expect_assigned(x, 0, LIST(3, 3, 1), twin_index(x, 0, 2));
    }
    twin_check(x);
}

START_TEST(assignments_to_every_operand)
{
    for_each_operand((test_backend)_i, &(extents){2, {5, 37}}, check_assignments);
}
END_TEST

START_TEST(every_slice_of_a_short_vector_is_assigned)
{
    static const int64_t values[] = {GPUARR_NONE, -6, -5, -2, -1, 0, 1, 2, 4, 5, INT64_MAX};
    const int count = COUNT_OF(values);
    test_rig *rig = rig_open(TEST_HOST, 1);
    for (int i = 0; i < count * count * count; i++) {
        const int64_t *s =
            LIST(values[i % count], values[i / count % count], values[i / count / count]);
        if (s[2] == 0)
            continue;
        const twin *value =
            twin_slice(twin_arange(rig, GPUARR_I32, 10, 10, 5), 0, s[0], s[1], s[2]);
        expect_assigned(twin_arange(rig, GPUARR_I32, 0, 1, 5), 0, s, value);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(only_the_given_handle_changes)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *x = ramp(ctx, GPUARR_I32, 4);
    const gpuarr *view = gpuarr_slice_axis(x, 0, 0, 2, 1);
    const gpuarr *doubled = gpuarr_add(x, x);
    assert_ok(gpuarr_set_slice_axis(x, 0, 1, 3, 1, gpuarr_scalar(-7.9)));
    assert_values(x, 0, -7, -7, 3);
    assert_values(view, 0, 1);
    assert_values(doubled, 0, 2, 4, 6);

    gpuarr *part = gpuarr_slice_axis(x, 0, 2, 4, 1);
    assert_ok(gpuarr_set_slice(part, 0, NULL, NULL, NULL,
                               gpuarr_reshape(VECTOR(ctx, GPUARR_F64, 5.5, 6), SHAPE(1, 1, 2))));
    assert_values(part, 5, 6);
    assert_values(x, 0, -7, -7, 3);
}
END_TEST

/* The handle is the only owner, so nothing but the overlap forbids an update in place. */
START_TEST(overlapping_writes_are_as_if_out_of_place)
{
    enum {
        LENGTH = 100000
    };
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    gpuarr *x = ramp(ctx, GPUARR_F32, LENGTH);
    const test_counters before = test_counters_of(ctx);
    for (int turn = 0; turn < 3; turn++) {
        gpuarr *earlier = gpuarr_slice_axis(x, 0, 0, -1, 1);
        assert_ok(gpuarr_set_slice_axis(x, 0, 1, GPUARR_NONE, 1, earlier));
        gpuarr_free(earlier);
    }
    assert_values(gpuarr_slice_axis(x, 0, 0, 3, 1), 0, 0, 0);
    assert_line(gpuarr_slice_axis(x, 0, 3, GPUARR_NONE, 1), 0, 1);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(a_sole_owner_is_updated_in_place)
{
    enum {
        ROWS = 300
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *x = ramp(ctx, GPUARR_F32, ROWS * 4);
    const gpuarr *values = gpuarr_reshape(ramp(ctx, GPUARR_F32, ROWS * 4), SHAPE(ROWS, 4));
    const test_counters before = test_counters_of(ctx);
    for (int64_t row = 0; row < ROWS; row++)
        assert_ok(gpuarr_set_slice_axis(x, 0, 4 * row, 4 * row + 4, 1,
                                        affine(gpuarr_slice_at(values, 0, row), 3)));
    assert_line(x, 1, 3);
    ck_assert_int_eq(test_launches(&before), ROWS);
    ck_assert_int_eq(buffers_taken(&before, TEST_HOST), 0);
}
END_TEST

/* A large region with steps of 1 or -1 has only the frame around it copied, or filled. */
START_TEST(the_frame_of_a_large_region_is_kept)
{
    test_rig *rig = rig_open((test_backend)_i, 2);
    const twin *x = twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(280, 270));
    const twin *inner = twin_slice(twin_slice(x, 0, 2, -3, 1), 1, 1, -4, 1);
    for (int fills = 0; fills < 2; fills++) {
        const twin *base = fills ? twin_full(rig, GPUARR_F32, 7, SHAPE(280, 270)) : x;
        twin *result = twin_new(rig, GPUARR_F32, SHAPE(280, 270));
        for (int64_t i = 0; i < x->size; i++) {
            const int64_t row = 275 - i / 270;
            const int64_t column = i % 270 - 3;
            const bool is_inside = row >= 0 && row < 275 && column >= 0 && column < 265;
            result->values[i] = is_inside ? inner->values[row * 265 + column] : base->values[i];
        }
        gpuarr *a = gpuarr_keep(base->array);
        assert_ok(gpuarr_set_slice(a, 2, LIST(275, 3), LIST(0, 268), LIST(-1, 1), inner->array));
        twin_check(twin_bind(result, a, "set_slice(%s)", base->text));
    }
    twin_check(x);
    rig_close(rig);
}
END_TEST

/* x[to:to + 4000] = 2 * x[from:from + 4000] + 1, and how many buffers that took. */
static int64_t update(gpuarr_context *ctx, test_backend backend, gpuarr *x, int64_t to,
                      int64_t from)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *value = affine(gpuarr_slice_axis(x, 0, from, from + 4000, 1), 2);
    assert_ok(gpuarr_set_slice_axis(x, 0, to, to + 4000, 1, value));
    gpuarr_scope_end(scope, NULL);
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval(x));
    test_assert_ran_on(&before, backend);
    return buffers_taken(&before, backend);
}

START_TEST(only_safe_updates_are_in_place)
{
    const test_backend backend = (test_backend)_i;
    gpuarr_context *ctx = test_own(test_context(backend));
    assert_ok(gpuarr_set_zero_copy(ctx, false));
    gpuarr *x = affine(ramp(ctx, GPUARR_F32, 8000), 2);
    assert_ok(gpuarr_eval(x));
    ck_assert_int_eq(update(ctx, backend, x, 0, 0), 0);
    ck_assert_int_eq(update(ctx, backend, x, 4000, 0), 0);
    ck_assert_int_eq(update(ctx, backend, x, 16, 0), 1);
    gpuarr *old = gpuarr_keep(x);
    ck_assert_int_eq(update(ctx, backend, x, 4000, 4000), 1);
    assert_line(gpuarr_slice_axis(old, 0, 0, 16, 1), 3, 4);
    assert_line(gpuarr_slice_axis(old, 0, 16, 4016, 1), 7, 8);
    assert_line(gpuarr_slice_axis(old, 0, 4016, 8000, 1), 8 * 16 + 7, 8);
    assert_line(gpuarr_slice_axis(x, 0, 4016, 8000, 1), 16 * 16 + 15, 16);
    gpuarr_free(old);
}
END_TEST

START_TEST(a_jacobi_step_is_one_launch)
{
    enum {
        SIDE = 260,
        STEPS = 3
    };
    test_rig *rig = rig_open((test_backend)_i, 3);
    const twin *start = twin_random(rig, GPUARR_F32, MIX_SMALL, SHAPE(SIDE, SIDE));
    gpuarr *u = gpuarr_keep(start->array);
    const number *old = start->values;
    twin *next = NULL;
    const test_counters before = test_counters_of(rig->ctx);
    for (int step = 0; step < STEPS; step++, old = next->values) {
        gpuarr *mean = GPUARR_EXPR(
            rig->ctx, "(u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4", u);
        assert_ok(gpuarr_set_slice(u, 2, LIST(1, 1), LIST(-1, -1), LIST(1, 1), mean));
        gpuarr_free(mean);
        next = twin_new(rig, GPUARR_F32, SHAPE(SIDE, SIDE));
        for (int64_t i = 0; i < next->size; i++) {
            const bool is_edge = i / SIDE % (SIDE - 1) == 0 || i % SIDE % (SIDE - 1) == 0;
            next->values[i] =
                is_edge ? old[i] : (old[i - SIDE] + old[i + SIDE] + old[i - 1] + old[i + 1]) / 4;
        }
    }
    twin_check(twin_bind(next, u, "%d Jacobi steps", STEPS));
    ck_assert_int_eq(test_launches(&before), STEPS);
    rig_close(rig);
}
END_TEST

void add_region_tests(Suite *suite)
{
    TCase *twins = test_case(suite, "regions");
    add_for_host_and_gpu(twins, joins_of_every_operand);
    add_for_host_and_gpu(twins, assignments_to_every_operand);
    tcase_add_test(twins, every_slice_of_a_short_vector_is_assigned);
    add_for_host_and_gpu(twins, the_frame_of_a_large_region_is_kept);
    tcase_add_loop_test(twins, a_jacobi_step_is_one_launch, TEST_HOST, TEST_BACKENDS);

    TCase *storage = test_scoped_case(suite, "storage");
    add_for_host_and_gpu(storage, a_thousand_arrays_share_one_buffer);
    tcase_add_test(storage, only_the_given_handle_changes);
    add_for_host(storage, overlapping_writes_are_as_if_out_of_place);
    add_for_host_and_gpu(storage, only_safe_updates_are_in_place);
    tcase_add_test(storage, a_sole_owner_is_updated_in_place);
}
