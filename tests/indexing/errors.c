/* Indices out of range, which are found while work runs, and the errors that a call finds. */
#include "suite.h"

#include <string.h>

#include "../support/driver.h"

enum {
    COUNT = 9000
};

/* COUNT zeros, but for `bad` at `first`, and worse ones after that. */
static gpuarr *straying(gpuarr_context *ctx, int first, int32_t bad)
{
    static int32_t indices[COUNT];
    for (int i = 0; i < COUNT; i++)
        indices[i] = i == first ? bad : i > first && i % 2 ? INT32_MIN + i : 0;
    return gpuarr_from_host(ctx, indices, GPUARR_I32, SHAPE(COUNT));
}

static gpuarr *floats(gpuarr_context *ctx, int64_t count)
{
    static const float data[COUNT] = {1};
    return gpuarr_from_host(ctx, data, GPUARR_F32, 1, &count);
}

static bool is_unreadable(const gpuarr *a)
{
    static double room[COUNT];
    ck_assert_ptr_nonnull(a);
    return gpuarr_to_host(a, room, sizeof room) != GPUARR_OK;
}

START_TEST(each_operation_names_the_first_stray)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *values = floats(ctx, COUNT);
    assert_error(is_unreadable(gpuarr_take(floats(ctx, 7), straying(ctx, 4100, 7))),
                 GPUARR_ERROR_SHAPE, "take: index 7 is out of range for an array of size 7");
    assert_error(is_unreadable(gpuarr_take_along_axis(floats(ctx, 7), straying(ctx, 0, -8), 0)),
                 GPUARR_ERROR_SHAPE,
                 "take_along_axis: index -8 is out of range for axis 0, of extent 7");
    for (int64_t extent = 20; extent <= 3000; extent *= 150) {
        gpuarr *a = floats(ctx, extent);
        assert_ok(gpuarr_add_at(a, straying(ctx, 2222, 3000), values, 0));
        assert_error(is_unreadable(a), GPUARR_ERROR_SHAPE, "add_at: index 3000 is");
    }
    gpuarr *a = floats(ctx, 20);
    assert_ok(gpuarr_put(a, straying(ctx, COUNT - 1, INT32_MAX), values));
    assert_error(is_unreadable(a), GPUARR_ERROR_SHAPE, "put: index 2147483647 is");
    assert_ok(gpuarr_sync(ctx));
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(a_stray_keeps_all_its_bits_and_its_axis)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *a = evaluate(ctx, "[[[1, 2, 3], [4, 5, 6]]]");
    const gpuarr *huge =
        gpuarr_from_host(ctx, (const uint64_t[]){1, UINT64_MAX}, GPUARR_U64, SHAPE(2));
    assert_error(is_unreadable(GPUARR_EXPR(ctx, "a[0, [0, 1], huge]", a, huge)), GPUARR_ERROR_SHAPE,
                 "index 18446744073709551615 is out of range for axis 2, of extent 3");
    assert_error(is_unreadable(GPUARR_EXPR(ctx, "a[0, [-2**32, 1], huge]", a, huge)),
                 GPUARR_ERROR_SHAPE, "index -4294967296 is out of range for axis 1, of extent 2");
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(only_what_depends_on_a_stray_is_marked)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    /* Under this policy any other error would bring a fallback. */
    if (test_is_device((test_backend)_i)) {
        assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
        assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    }
    const test_counters before = test_counters_of(ctx);
    const gpuarr *a = floats(ctx, COUNT);
    const gpuarr *bad = gpuarr_take(a, straying(ctx, 5, COUNT));
    const gpuarr *good = gpuarr_take(a, straying(ctx, COUNT, 0));
    gpuarr *const results[] = {gpuarr_add(good, bad), gpuarr_add(good, good)};
    assert_ok(gpuarr_eval_many(2, (const gpuarr *const *)results));
    ck_assert_int_eq(test_launches(&before), 3);
    test_assert_ran_on(&before, (test_backend)_i);

    ck_assert(!is_unreadable(results[1]) && !is_unreadable(good) && !is_unreadable(a));
    assert_ok(gpuarr_move(results[0], gpuarr_host_device(ctx)));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    const gpuarr *const marked[] = {results[0], bad, gpuarr_slice_at(bad, 0, 0),
                                    gpuarr_sum(results[0]), gpuarr_sort_axis(bad, 0)};
    for (int i = 0; i < COUNT_OF(marked); i++)
        assert_error(is_unreadable(marked[i]), GPUARR_ERROR_SHAPE, "take: index 9000");
    assert_error(!gpuarr_map(results[0]), GPUARR_ERROR_SHAPE, "map", "take: index 9000");
    assert_error(!gpuarr_flatnonzero(bad), GPUARR_ERROR_SHAPE, "take: index 9000");
    assert_error(gpuarr_eval_into(gpuarr_add(bad, a), (float[COUNT]){0}, sizeof(float[COUNT])),
                 GPUARR_ERROR_SHAPE, "take: index 9000");
    assert_ok(gpuarr_sync(ctx));
    assert_delta(&before, "fallbacks", 0);
}
END_TEST

START_TEST(sync_reports_what_no_read_has)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *a = floats(ctx, 7);
    gpuarr *bad[3];
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_ok(gpuarr_eval(bad[i] = gpuarr_take(a, straying(ctx, 100, 10 + i))));
    assert_error(is_unreadable(bad[0]), GPUARR_ERROR_SHAPE, "index 10");
    gpuarr_free(bad[1]);
    assert_error(gpuarr_sync(ctx) != GPUARR_OK, GPUARR_ERROR_SHAPE, "sync: take: index 11");
    assert_ok(gpuarr_sync(ctx));
    assert_error(is_unreadable(bad[2]), GPUARR_ERROR_SHAPE, "index 12");
    ck_assert(!is_unreadable(gpuarr_take(a, straying(ctx, COUNT, 0))));

    /* The first cause is the one to tell. */
    assert_error(is_unreadable(gpuarr_take(bad[2], straying(ctx, 0, COUNT))), GPUARR_ERROR_SHAPE,
                 "index 12");
    assert_ok(gpuarr_sync(ctx));
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

static int waits;

static int count_waits(const char *call)
{
    waits += strstr(call, "Read") || strstr(call, "Write") || strstr(call, "Finish");
    return 0;
}

static void train(gpuarr *total, const gpuarr *a, const gpuarr *indices, int steps)
{
    for (int i = 0; i < steps; i++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        if (gpuarr_assign(total, gpuarr_add(total, gpuarr_take_along_axis(a, indices, 0))) ||
            gpuarr_eval(total))
            ck_abort_msg("%s", gpuarr_last_error());
        gpuarr_scope_end(scope, NULL);
    }
}

/* The loop outlasts the ledger, and an early error is not forgotten on the way. */
START_TEST(a_loop_that_indexes_does_not_wait_at_each_step)
{
    enum {
        STEPS = 1500
    };
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    const gpuarr *a = floats(ctx, 7);
    const gpuarr *indices = straying(ctx, COUNT, 0);
    gpuarr *total = floats(ctx, COUNT), *spoilt = floats(ctx, COUNT);
    train(total, a, indices, 3);
    train(spoilt, a, straying(ctx, 9, 7), 1);
    train(total, a, indices, 1);

    const test_counters before = test_counters_of(ctx);
    const int buffers = test_driver.buffers_made;
    test_driver.fault = count_waits;
    train(total, a, indices, STEPS);
    train(spoilt, a, indices, STEPS);
    ck_assert_int_lt(waits, 2 * STEPS / 100);
    ck_assert_int_eq(test_driver.buffers_made, buffers);
    assert_delta(&before, "bytes_uploaded", 0);
    assert_delta(&before, "bytes_downloaded", 0);
    assert_delta(&before, "device_launches", 2 * 2 * STEPS);

    double last = 0;
    assert_ok(gpuarr_item(gpuarr_slice_at(total, 0, -1), &last));
    ck_assert(last == 4 + STEPS);
    assert_error(is_unreadable(spoilt), GPUARR_ERROR_SHAPE, "index 7");
}
END_TEST

START_TEST(a_dead_device_does_not_stop_the_host)
{
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    const gpuarr *a = floats(ctx, 7), *indices = straying(ctx, COUNT, 0);
    const gpuarr *unchecked = gpuarr_take(a, indices);
    assert_ok(gpuarr_move(unchecked, gpuarr_host_device(ctx)));
    test_driver.read_error = DRIVER_OUT_OF_RESOURCES;
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    ck_assert(!is_unreadable(gpuarr_take(a, indices)));
    assert_error(is_unreadable(unchecked), GPUARR_ERROR_DEVICE, "take", "unchecked");
}
END_TEST

static const struct {
    const char *text;
    gpuarr_status status;
    const char *words;
} refusals[] = {
    {"take(a, [0.5])", GPUARR_ERROR_TYPE, "take: expected integers as indices, not float64"},
    {"take(a, [0], 2)", GPUARR_ERROR_SHAPE, "take: axis 2 is out of range for shape (2, 3)"},
    {"take(a, [0], mode='fold')", GPUARR_ERROR_ARGUMENT, "take: mode: expected"},
    {"take(a[:0], [0], 0)", GPUARR_ERROR_SHAPE, "take: every index is out of range"},
    {"take_along_axis(a, [0], 0)", GPUARR_ERROR_SHAPE, "shape (1,) do not fit shape (2, 3)"},
    {"take_along_axis(a, [[0, 0]], 0)", GPUARR_ERROR_SHAPE, "shape (1, 2) do not fit"},
    {"take_along_axis(a, a > 0, 0)", GPUARR_ERROR_TYPE, "not bool"},
    {"a[[0, 1], [0, 1, 2]]", GPUARR_ERROR_SHAPE, "shapes (2,) and (3,) do not broadcast"},
    {"a[:, [True, False]]", GPUARR_ERROR_SHAPE, "mask of shape (2,) does not fit shape (2, 3)"},
    {"a[a > 0, 0]", GPUARR_ERROR_SHAPE, "too many indices"},
    {"a[[0], 3]", GPUARR_ERROR_SHAPE, "3 is out of range for axis 1"},
    {"a[True, True, True, True, True, True, True, True, True]", GPUARR_ERROR_LIMIT, "at most 8"},
    {"set_index(a, [0], [1, 2])", GPUARR_ERROR_SHAPE,
     "set_index: values of shape (2,) do not broadcast to (1, 3)"},
    {"add_at(a, [0], 0.5)", GPUARR_ERROR_TYPE, "add_at: values of float64 cannot be added"},
    {"add_at(astype(a, int8), [0], 300)", GPUARR_ERROR_ARGUMENT, "300 is out of range for int8"},
    {"bincount(a)", GPUARR_ERROR_SHAPE, "bincount: expected a 1-d array"},
    {"bincount([0.5])", GPUARR_ERROR_TYPE, "bincount: expected integers"},
    {"bincount([1, -2])", GPUARR_ERROR_ARGUMENT, "bincount: an element, -2, is negative"},
    {"bincount([2**62])", GPUARR_ERROR_LIMIT, "too many bins"},
    {"bincount([1], minlength=-1)", GPUARR_ERROR_ARGUMENT, "minlength, -1"},
    {"bincount([1], [1, 2])", GPUARR_ERROR_SHAPE, "the weights have shape (2,)"},
    {"histogram(a, 0)", GPUARR_ERROR_ARGUMENT, "histogram: there cannot be 0 bins"},
    {"histogram(a, [0, 2, 1])", GPUARR_ERROR_ARGUMENT, "histogram: the edges must not fall"},
    {"histogram(a, a)", GPUARR_ERROR_SHAPE, "expected 1-d edges"},
    {"histogram(a, 2, (1, 0))", GPUARR_ERROR_ARGUMENT, "from 1 to 0 runs backwards"},
    {"histogram([1, nan])", GPUARR_ERROR_ARGUMENT, "is not finite"},
    {"histogram(array([1, 2], float16), 5000)", GPUARR_ERROR_ARGUMENT, "into 5000 bins"},
    {"histogram([1j])", GPUARR_ERROR_TYPE, "not complex128"},
};

START_TEST(bad_arguments_are_refused_at_the_call)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *a = evaluate(ctx, "arange(6).reshape(2, 3)");
    for (int i = 0; i < COUNT_OF(refusals); i++)
        assert_error(!GPUARR_EXPR(ctx, refusals[i].text, a), refusals[i].status, refusals[i].words);

    const gpuarr *zero = gpuarr_scalar_int(0), *const zeros[] = {zero, zero};
    assert_error(!gpuarr_index(a, AXES(1, 0), zeros), GPUARR_ERROR_SHAPE, "index: axis 0", "order");
    assert_error(!gpuarr_index(a, 0, NULL, NULL), GPUARR_ERROR_ARGUMENT, "index", "not 0");
    assert_error(!gpuarr_index(a, 1, NULL, zeros), GPUARR_ERROR_ARGUMENT, "axes is NULL");
    const gpuarr *deep =
        gpuarr_zeros(ctx, GPUARR_I8, GPUARR_MAX_DIMS, (int64_t[GPUARR_MAX_DIMS]){0});
    assert_error(!gpuarr_take_axis(a, deep, 0), GPUARR_ERROR_LIMIT, "take", "not 33");
    assert_error(gpuarr_set_mask(a, a, zero), GPUARR_ERROR_TYPE, "set_mask", "not int64");
    const gpuarr *foreign = evaluate(test_own(gpuarr_context_new()), "[0]");
    assert_error(gpuarr_put(a, zero, foreign), GPUARR_ERROR_ARGUMENT, "put", "contexts");
    assert_error(gpuarr_add_at(a, gpuarr_slice_at(a, 5, 0), zero, 0), GPUARR_ERROR_SHAPE, "axis 5");
    assert_error(!gpuarr_histogram_weighted(a, a, NULL), GPUARR_ERROR_ARGUMENT, "histogram",
                 "NULL");
    ck_assert_ptr_nonnull(gpuarr_map(a));
    assert_error(gpuarr_put(a, zero, zero), GPUARR_ERROR_ARGUMENT, "put", "mapped");
    assert_ok(gpuarr_unmap(a));
    assert_holds(a, SHAPE(2, 3), 0, 1, 2, 3, 4, 5);
}
END_TEST

void add_error_tests(Suite *suite)
{
    TCase *errors = test_scoped_case(suite, "errors");
    add_for_host_and_gpu(errors, each_operation_names_the_first_stray);
    add_for_host_and_gpu(errors, a_stray_keeps_all_its_bits_and_its_axis);
    add_for_host_and_gpu(errors, only_what_depends_on_a_stray_is_marked);
    add_for_host_and_gpu(errors, sync_reports_what_no_read_has);
    tcase_add_test(errors, a_loop_that_indexes_does_not_wait_at_each_step);
    tcase_add_test(errors, a_dead_device_does_not_stop_the_host);
    tcase_add_test(errors, bad_arguments_are_refused_at_the_call);
}
