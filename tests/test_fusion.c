/* What the planner makes of expressions: exact counts of launches, kernels, transfers and buffers,
 * and graphs that are too wide or too deep for one kernel. */
#include <stdlib.h>

#include "harness/backends.h"
#include "harness/values.h"
#include "support/driver.h"

enum {
    N = 1000,
    BYTES = 4 * N
};

/* A back end of each kind. Planning is the same for both shapes of kernel. */
static test_backend backend_for(int index)
{
    return index ? TEST_GPU_SHAPE : TEST_HOST;
}

static gpuarr_context *context_for(int index)
{
    return test_own(test_context(backend_for(index)));
}

static int64_t kernels_since(const test_counters *before)
{
    return test_delta(before, "kernels_compiled") + test_delta(before, "cache_hits");
}

START_TEST(a_chain_is_one_launch_and_one_buffer)
{
    gpuarr_context *ctx = context_for(_i);
    const gpuarr *a = ramp(ctx, GPUARR_F32, N);
    const gpuarr *b = gpuarr_from_host(ctx, &(float){6}, GPUARR_F32, 0, NULL);
    const gpuarr *c = ramp(ctx, GPUARR_F32, N);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *y = gpuarr_div(gpuarr_add(gpuarr_mul(a, b), c), gpuarr_scalar(2));
    ck_assert_int_eq(test_launches(&before), 0);
    assert_delta(&before, "devices_started", 0);

    assert_line(y, 0, 3.5);
    assert_line(y, 0, 3.5);
    assert_delta(&before, "host_launches", !_i);
    assert_delta(&before, "device_launches", _i);
    ck_assert_int_eq(kernels_since(&before), _i);
    assert_delta(&before, "bytes_uploaded", _i * (2 * BYTES + 4));
    assert_delta(&before, "pool_misses", _i * 4);
    ck_assert_int_eq(test_driver.buffers_made, _i * 4);
    if (!_i)
        assert_delta(&before, "host_pool_misses", 1);
}
END_TEST

START_TEST(a_closing_reduction_fuses_and_stores_no_array)
{
    gpuarr_context *ctx = context_for(_i);
    const int64_t length = 1 << 20;
    const gpuarr *a = ramp(ctx, GPUARR_I32, length);
    const gpuarr *b = gpuarr_full(ctx, 3, GPUARR_I32, 1, &length);
    gpuarr_device *place = device_for(ctx, backend_for(_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *difference = gpuarr_astype(gpuarr_sub(a, b), GPUARR_I64);
    const number last = length - 4;
    assert_values(gpuarr_sum(gpuarr_pow(difference, gpuarr_scalar_int(2))),
                  9 + 4 + 1 + last * (last + 1) * (2 * last + 1) / 6);
    ck_assert_int_eq(test_launches(&before), 1);
    assert_delta(&before, "bytes_downloaded", _i * 8);
    ck_assert_int_lt(gpuarr_device_memory_used(place) + gpuarr_device_memory_pooled(place),
                     5 * length);
}
END_TEST

START_TEST(results_planned_together_share_a_launch)
{
    gpuarr_context *ctx = context_for(_i);
    const gpuarr *shared = affine(ramp(ctx, GPUARR_F32, N), 2);
    const gpuarr *results[8];
    for (int i = 0; i < COUNT_OF(results); i++)
        results[i] = i == 7 ? results[0] : affine(shared, i);
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval_many(COUNT_OF(results), results));
    assert_ok(gpuarr_eval_many(COUNT_OF(results), results));
    assert_delta(&before, "bytes_downloaded", 0);
    for (int i = 0; i < COUNT_OF(results); i++)
        assert_line(results[i], i % 7 + 1, i % 7 * 2);
    ck_assert_int_eq(test_launches(&before), 1);
}
END_TEST

START_TEST(a_quotient_is_stored_if_a_broadcast_would_repeat_it_often)
{
    gpuarr_context *ctx = context_for(0);
    const int64_t rows = _i ? 1 << 16 : 1 << 8;
    const gpuarr *halves = gpuarr_div(VECTOR(ctx, GPUARR_F32, 2, 6), VECTOR(ctx, GPUARR_F32, 4, 4));
    const test_counters before = test_counters_of(ctx);
    assert_values(gpuarr_sum(gpuarr_broadcast_to(halves, SHAPE(rows, 2))), 2 * rows);
    ck_assert_int_eq(test_launches(&before), 1 + _i);
}
END_TEST

START_TEST(views_and_empty_results_launch_nothing)
{
    gpuarr_context *ctx = context_for(_i);
    const gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *matrix = gpuarr_reshape(x, SHAPE(10, -1));
    assert_ok(gpuarr_eval(gpuarr_transpose(matrix)));
    assert_line(gpuarr_slice_at(matrix, 0, 3), 300, 1);
    assert_ok(gpuarr_to_host(gpuarr_sin(gpuarr_slice_axis(x, 0, 5, 5, 1)), NULL, 0));
    assert_values(gpuarr_sqrt(gpuarr_add(gpuarr_scalar(7), gpuarr_scalar_int(9))), 4);
    ck_assert_int_eq(test_launches(&before), 0);
    assert_delta(&before, "bytes_uploaded", 0);
}
END_TEST

START_TEST(data_moves_once_and_only_when_needed)
{
    gpuarr_context *ctx = context_for(1);
    const gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *first = affine(x, 2);
    assert_ok(gpuarr_eval(first));
    const gpuarr *second = affine(first, 3);
    assert_ok(gpuarr_eval(second));
    assert_ok(gpuarr_eval(affine(x, 5)));
    assert_line(x, 0, 1);
    assert_delta(&before, "bytes_uploaded", BYTES);
    assert_delta(&before, "bytes_downloaded", 0);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_line(affine(second, 1), 5, 6);
    assert_line(affine(second, 2), 9, 12);
    assert_line(second, 4, 6);
    assert_delta(&before, "bytes_downloaded", BYTES);

    assert_values(gpuarr_slice_at(first, 0, 7), 15);
    assert_delta(&before, "bytes_downloaded", BYTES + 4);
    assert_delta(&before, "bytes_uploaded", BYTES);
    assert_delta(&before, "device_launches", 3);
    assert_delta(&before, "host_launches", 2);
}
END_TEST

START_TEST(scalars_and_lengths_are_arguments)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const gpuarr *x = ramp(ctx, GPUARR_F32, N + 1);
    const test_counters before = test_counters_of(ctx);
    for (int s = 1; s <= N; s++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        assert_line(affine(gpuarr_slice_axis(x, 0, 0, s + 1, 1), s), 1, s);
        gpuarr_scope_end(scope, NULL);
    }
    assert_delta(&before, "device_launches", N);
    ck_assert_int_le(kernels_since(&before), 2);
}
END_TEST

/* These have the same operations, types and shapes, and differ only in their wiring. */
START_TEST(wiring_tells_kernels_apart)
{
    gpuarr_context *ctx = context_for(_i);
    const test_counters before = test_counters_of(ctx);
    for (int wiring = 0; wiring < 3; wiring++) {
        const gpuarr *a = VECTOR(ctx, GPUARR_I32, 10, 20);
        const gpuarr *b = VECTOR(ctx, GPUARR_I32, 1, 2);
        const gpuarr *d = gpuarr_sub(a, b);
        const int first[] = {-1, 8, 1};
        assert_values(wiring == 2 ? gpuarr_sub(a, d) : gpuarr_sub(d, wiring ? b : a), first[wiring],
                      2 * first[wiring]);
    }
    test_assert_ran_on(&before, backend_for(_i));
}
END_TEST

START_TEST(a_steady_loop_builds_allocates_and_moves_nothing)
{
    gpuarr_context *ctx = context_for(_i);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    test_counters before = {0};
    int buffers = 0;
    int launches = 0;
    for (int turn = 0; turn < 105; turn++) {
        if (turn == 5) {
            before = test_counters_of(ctx);
            buffers = test_driver.buffers_made;
            launches = test_driver.launches;
        }
        gpuarr *next = affine(x, 1);
        assert_ok(gpuarr_assign(x, next));
        gpuarr_free(next);
    }
    ck_assert_int_eq(test_launches(&before), 100);
    ck_assert_int_eq(test_driver.launches - launches, _i * 100);
    ck_assert_int_eq(test_driver.buffers_made, buffers);
    ck_assert_int_eq(kernels_since(&before), 0);
    assert_delta(&before, "host_pool_misses", 0);
    assert_delta(&before, "bytes_uploaded", 0);
    assert_delta(&before, "bytes_downloaded", 0);
    assert_line(x, 105, 1);
}
END_TEST

/* Recomputing from the start each time would take launches of ever longer programs. */
START_TEST(a_loop_that_reads_a_reduction_settles)
{
    gpuarr_context *ctx = context_for(_i % 2);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    test_counters before = {0};
    for (int turn = 1; turn <= 300; turn++) {
        if (turn == 10)
            before = test_counters_of(ctx);
        gpuarr *next = affine(x, 1);
        gpuarr_free(x);
        x = _i / 2 ? gpuarr_transpose(next) : gpuarr_keep(next);
        gpuarr_free(next);
        assert_values(gpuarr_min(x), turn);
    }
    ck_assert_int_eq(kernels_since(&before), 0);
    ck_assert_int_le(test_launches(&before), 2 * 291);
    gpuarr_free(x);
}
END_TEST

START_TEST(pending_results_keep_the_old_value)
{
    gpuarr_context *ctx = context_for(_i);
    const test_counters before = test_counters_of(ctx);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const gpuarr *y = affine(x, 2);
    const gpuarr *tail = gpuarr_slice_axis(x, 0, 10, GPUARR_NONE, 1);
    for (int i = 0; i < 3; i++) {
        gpuarr *next = affine(x, 3);
        assert_ok(gpuarr_assign(x, next));
        gpuarr_free(next);
        assert_ok(gpuarr_eval(x));
    }
    assert_line(x, 13, 27);
    assert_line(y, 1, 2);
    assert_line(tail, 10, 1);
    test_assert_ran_on(&before, backend_for(_i));
}
END_TEST

/* With no other handle to the old value, its storage is tempting to write to. */
START_TEST(an_update_that_reads_other_elements_is_out_of_place)
{
    enum {
        SIDE = 300
    };
    gpuarr_context *ctx = context_for(_i);
    const test_counters before = test_counters_of(ctx);
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *x = gpuarr_reshape(ramp(ctx, GPUARR_F32, SIDE * SIDE), SHAPE(SIDE, SIDE));
    assert_ok(gpuarr_assign(x, gpuarr_add(x, gpuarr_transpose(x))));
    x = gpuarr_scope_end(scope, x);
    number *got = values_of(x);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            if (got[row * SIDE + column] != (SIDE + 1) * (row + column))
                ck_abort_msg("element %d, %d is %Lg", row, column, got[row * SIDE + column]);
    free(got);

    scope = gpuarr_scope_begin();
    gpuarr *a = gpuarr_reshape(VECTOR(ctx, GPUARR_F32, 1, 2, 3, 4), SHAPE(2, 2));
    assert_ok(gpuarr_assign(a, gpuarr_matmul(a, a)));
    assert_values(gpuarr_scope_end(scope, a), 7, 10, 15, 22);
    test_assert_ran_on(&before, backend_for(_i));
}
END_TEST

/* With contraction, one product is not rounded, and half of the differences are below 0. */
START_TEST(equal_products_cancel)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    test_random random = {1};
    const gpuarr *roots[2];
    for (int i = 0; i < 2; i++) {
        const gpuarr_dtype dtype = i ? GPUARR_F64 : GPUARR_F32;
        void *data = test_random_data(&random, dtype, N);
        const gpuarr *a = gpuarr_from_host(ctx, data, dtype, SHAPE(N));
        const gpuarr *b = gpuarr_from_host(ctx, data, dtype, SHAPE(N));
        free(data);
        roots[i] = gpuarr_sqrt(gpuarr_sub(gpuarr_mul(a, a), gpuarr_mul(b, b)));
    }
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval_many(2, roots));
    assert_line(roots[0], 0, 0);
    assert_line(roots[1], 0, 0);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(six_hundred_inputs_as_a_chain_and_as_a_tree)
{
    gpuarr_context *ctx = context_for(_i);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *terms[600];
    const gpuarr *chain = NULL;
    for (int i = 0; i < COUNT_OF(terms); i++) {
        terms[i] = VECTOR(ctx, GPUARR_F32, i + 1, -i - 1);
        chain = i ? gpuarr_add(chain, terms[i]) : terms[i];
    }
    for (int count = COUNT_OF(terms); count > 1; count = (count + 1) / 2)
        for (int i = 0; i < count; i += 2)
            terms[i / 2] = i + 1 < count ? gpuarr_add(terms[i], terms[i + 1]) : terms[i];
    assert_values(chain, 180300, -180300);
    assert_values(terms[0], 180300, -180300);
    ck_assert_int_le(test_launches(&before), 100);
    test_assert_ran_on(&before, backend_for(_i));
}
END_TEST

START_TEST(six_hundred_scalars_and_views)
{
    gpuarr_context *ctx = context_for(_i);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *x = ramp(ctx, GPUARR_F64, 700);
    const gpuarr *total = gpuarr_zeros(ctx, GPUARR_F64, SHAPE(100));
    for (int i = 1; i <= 600; i++) {
        const gpuarr *window = gpuarr_slice_axis(x, 0, i, i + 100, 1);
        total = gpuarr_add(total, gpuarr_add(window, gpuarr_scalar(i)));
    }
    assert_line(total, 2 * 180300, 600);
    test_assert_ran_on(&before, backend_for(_i));
}
END_TEST

typedef gpuarr *(*link_maker)(const gpuarr *previous);

static gpuarr *plus_one(const gpuarr *x)
{
    return gpuarr_add(x, gpuarr_scalar_int(1));
}

/* Read naively, this doubles the work at every link. */
static gpuarr *shared_twice(const gpuarr *x)
{
    return plus_one(gpuarr_maximum(x, x));
}

/* And this reads each link through two index maps. */
static gpuarr *mirrored(const gpuarr *x)
{
    return plus_one(gpuarr_maximum(x, gpuarr_transpose(x)));
}

static gpuarr *only_views(const gpuarr *x)
{
    return gpuarr_reshape(gpuarr_transpose(x), SHAPE(2, 2));
}

static gpuarr *reduced(const gpuarr *x)
{
    return gpuarr_add(x, gpuarr_min(x));
}

static void follow_chains(int index, void *argument)
{
    static const struct {
        link_maker link;
        int length;
        number result[4];
    } chains[] = {
        {plus_one, 200000, {200000, 200001, 200002, 200003}},
        {shared_twice, 50000, {50000, 50001, 50002, 50003}},
        {mirrored, 50000, {50000, 50002, 50002, 50003}},
        {only_views, 50001, {0, 2, 1, 3}},
        {reduced, 20000, {0, 1, 2, 3}},
    };
    gpuarr_context *ctx = argument;
    for (int i = index; i < 2 * COUNT_OF(chains); i++) {
        gpuarr_scope *whole_chain = gpuarr_scope_begin();
        gpuarr *x = gpuarr_reshape(ramp(ctx, GPUARR_I32, 4), SHAPE(2, 2));
        for (int link = 0; link < chains[i / 2].length; link++) {
            gpuarr_scope *scope = gpuarr_scope_begin();
            gpuarr *next = gpuarr_scope_end(scope, chains[i / 2].link(x));
            gpuarr_free(x);
            x = next;
        }
        /* Every other chain is freed unread. */
        if (i % 2)
            check_values(__FILE__, __LINE__, x, 4, chains[i / 2].result);
        gpuarr_scope_end(whole_chain, NULL);
    }
}

START_TEST(long_chains_on_a_small_stack)
{
    gpuarr_context *ctx = context_for(0);
    test_in_threads(1, 128 << 10, follow_chains, ctx);
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 0);
}
END_TEST

START_TEST(a_long_chain_repeats_its_kernels)
{
    gpuarr_context *ctx = context_for(1);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *x = ramp(ctx, GPUARR_F32, N);
    for (int i = 0; i < 5000; i++)
        x = plus_one(x);
    assert_line(x, 5000, 1);
    ck_assert_int_le(kernels_since(&before), 4);
    ck_assert_int_le(test_delta(&before, "device_launches"), 5000 / 25);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fusion");
    TCase *counts = test_scoped_case(suite, "counts");
    tcase_add_loop_test(counts, a_chain_is_one_launch_and_one_buffer, 0, 2);
    tcase_add_loop_test(counts, a_closing_reduction_fuses_and_stores_no_array, 0, 2);
    tcase_add_loop_test(counts, results_planned_together_share_a_launch, 0, 2);
    tcase_add_loop_test(counts, a_quotient_is_stored_if_a_broadcast_would_repeat_it_often, 0, 2);
    tcase_add_loop_test(counts, views_and_empty_results_launch_nothing, 0, 2);
    tcase_add_test(counts, data_moves_once_and_only_when_needed);
    tcase_add_loop_test(counts, scalars_and_lengths_are_arguments, TEST_CPU_SHAPE, TEST_BACKENDS);
    tcase_add_loop_test(counts, a_steady_loop_builds_allocates_and_moves_nothing, 0, 2);
    tcase_add_loop_test(counts, a_loop_that_reads_a_reduction_settles, 0, 4);

    TCase *values = test_scoped_case(suite, "values");
    tcase_add_loop_test(values, wiring_tells_kernels_apart, 0, 2);
    tcase_add_loop_test(values, pending_results_keep_the_old_value, 0, 2);
    tcase_add_loop_test(values, an_update_that_reads_other_elements_is_out_of_place, 0, 2);
    tcase_add_loop_test(values, equal_products_cancel, 0, TEST_BACKENDS);

    TCase *limits = test_scoped_case(suite, "limits");
    tcase_add_loop_test(limits, six_hundred_inputs_as_a_chain_and_as_a_tree, 0, 2);
    tcase_add_loop_test(limits, six_hundred_scalars_and_views, 0, 1 + test_full());
    tcase_add_test(limits, long_chains_on_a_small_stack);
    tcase_add_test(limits, a_long_chain_repeats_its_kernels);
    return suite;
}
