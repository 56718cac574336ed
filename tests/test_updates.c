/* Results that take the memory of an input, and inputs that must keep theirs. */
#include <stdlib.h>

#include "harness/values.h"
#include "support/driver.h"

enum {
    N = 5000
};

static gpuarr_context *context_for(int on_device)
{
    return test_own(test_context(on_device ? TEST_GPU_SHAPE : TEST_HOST));
}

static const gpuarr_device *place_of(gpuarr_context *ctx, int on_device)
{
    return on_device ? gpuarr_preferred_device(ctx) : gpuarr_host_device(ctx);
}

static void update(gpuarr *x, gpuarr *next)
{
    assert_ok(gpuarr_assign(x, next));
    gpuarr_free(next);
    assert_ok(gpuarr_eval(x));
}

/* The longer array is shared among the host's threads, which store past their caches. */
START_TEST(a_loop_needs_one_buffer)
{
    gpuarr_context *ctx = context_for(_i % 2);
    const int64_t count = _i < 2 ? 1 << 12 : 1 << 22;
    gpuarr *x = ramp(ctx, GPUARR_F32, count);
    for (int turn = 0; turn < 10; turn++)
        update(x, affine(x, 1));
    assert_line(x, 10, 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "updates_in_place"), 10);
    ck_assert_int_eq(gpuarr_device_memory_peak(place_of(ctx, _i % 2)), 4 * count);
}
END_TEST

START_TEST(a_lone_operation_takes_its_last_operand_or_its_first)
{
    gpuarr_context *ctx = context_for(_i);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const gpuarr *y = ramp(ctx, GPUARR_F32, N);
    update(x, gpuarr_add(y, x));
    update(x, gpuarr_add(x, y));
    ck_assert_int_eq(gpuarr_counter(ctx, "updates_in_place"), 2);
    assert_line(x, 0, 3);
    assert_line(y, 0, 1);
}
END_TEST

/* Each output reads the input that the other overwrites. */
START_TEST(two_outputs_take_two_inputs)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *a = ramp(ctx, GPUARR_F32, N + 3);
    const gpuarr *b = affine(ramp(ctx, GPUARR_F32, N + 3), 3);
    free(values_of(b));
    gpuarr *results[] = {gpuarr_keep(gpuarr_add(a, b)), gpuarr_keep(gpuarr_sub(a, b))};
    gpuarr_scope_end(scope, NULL);

    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval_many(2, (const gpuarr *[]){results[0], results[1]}));
    ck_assert_int_eq(test_launches(&before), 1);
    assert_delta(&before, "updates_in_place", 2);
    assert_line(results[0], 1, 4);
    assert_line(results[1], -1, -2);
    gpuarr_free(results[0]);
    gpuarr_free(results[1]);
}
END_TEST

START_TEST(one_input_goes_to_one_output)
{
    gpuarr_context *ctx = context_for(_i);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const gpuarr *results[] = {affine(x, 2), affine(x, 3)};
    gpuarr_free(x);
    assert_ok(gpuarr_eval_many(2, results));
    ck_assert_int_eq(gpuarr_counter(ctx, "updates_in_place"), 1);
    assert_line(results[0], 1, 2);
    assert_line(results[1], 1, 3);
}
END_TEST

static gpuarr *a_view(const gpuarr *x)
{
    return gpuarr_reshape(x, SHAPE(N / 2, 2));
}

static gpuarr *pending_work(const gpuarr *x)
{
    return gpuarr_add(x, gpuarr_scalar(0));
}

START_TEST(whatever_else_needs_the_value_keeps_it)
{
    gpuarr *(*const witnesses[])(const gpuarr *) = {gpuarr_keep, a_view, pending_work};
    gpuarr_context *ctx = context_for(_i);
    for (int i = 0; i < COUNT_OF(witnesses); i++) {
        const test_counters before = test_counters_of(ctx);
        gpuarr *x = ramp(ctx, GPUARR_F32, N);
        gpuarr *witness = witnesses[i](x);
        update(x, affine(x, 2));
        assert_delta(&before, "updates_in_place", 0);
        assert_line(x, 1, 2);
        assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
        assert_line(witness, 0, 1);
        assert_ok(gpuarr_set_policy(ctx, _i ? GPUARR_POLICY_DEVICE : GPUARR_POLICY_HOST));
        gpuarr_free(witness);
    }
}
END_TEST

/* The product is fused into the sum and not stored, so its handle still needs the input. */
START_TEST(a_handle_to_a_step_on_the_way_keeps_the_input)
{
    gpuarr_context *ctx = context_for(_i);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const gpuarr *doubled = gpuarr_mul(x, gpuarr_scalar(2));
    gpuarr_free(x);
    assert_line(gpuarr_add(doubled, gpuarr_scalar(1)), 1, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "updates_in_place"), 0);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_line(doubled, 0, 2);
}
END_TEST

START_TEST(a_later_kernel_of_the_same_plan_keeps_the_input)
{
    gpuarr_context *ctx = context_for(0);
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *x = ramp(ctx, GPUARR_I64, N);
    const gpuarr *y = affine(x, 2);
    const gpuarr *backwards = gpuarr_slice_axis(y, 0, GPUARR_NONE, GPUARR_NONE, -1);
    const gpuarr *z = gpuarr_scope_end(scope, gpuarr_add(gpuarr_add(y, backwards), x));
    assert_line(z, 2 * N, 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "updates_in_place"), 1);
}
END_TEST

static const struct {
    const char *text;
    int first, step;
} elsewhere[] = {
    {"x[::-1] + 1", N, -1},
    {"x + x[::-1]", N - 1, 0},
    {"x + x[7]", 7, 1},
    {"x[1:] + x[:-1]", 1, 2},
    {"x[1:] + 1", 2, 1},
    {"x[:-1] + 1", 1, 1},
    {"astype(x, float64) + 1", 1, 1},
    {"astype(x, int32) + 1", 1, 1},
};

/* The choice is made before a back end is, so the host is enough. */
START_TEST(an_input_that_is_read_elsewhere_or_has_another_form_is_not_taken)
{
    gpuarr_context *ctx = context_for(0);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    update(x, GPUARR_EXPR(ctx, elsewhere[_i].text, x));
    assert_line(x, elsewhere[_i].first, elsewhere[_i].step);
    ck_assert_int_eq(gpuarr_counter(ctx, "updates_in_place"), 0);
}
END_TEST

START_TEST(a_launch_that_fails_leaves_its_input_whole)
{
    gpuarr_context *ctx = context_for(1);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    update(x, affine(x, 2));
    gpuarr *next = affine(x, 2);
    gpuarr_free(x);
    test_driver.launch_error = DRIVER_OUT_OF_RESOURCES;
    assert_error(gpuarr_eval(next), GPUARR_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    assert_line(next, 3, 4);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "updates_in_place"), 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("updates");
    TCase *taken = test_scoped_case(suite, "in place");
    tcase_add_loop_test(taken, a_loop_needs_one_buffer, 0, 4);
    tcase_add_loop_test(taken, a_lone_operation_takes_its_last_operand_or_its_first, 0, 2);
    tcase_add_loop_test(taken, two_outputs_take_two_inputs, 0, TEST_GPU_SHAPE + test_full());
    tcase_add_loop_test(taken, one_input_goes_to_one_output, 0, 1 + test_full());
    tcase_add_test(taken, a_launch_that_fails_leaves_its_input_whole);

    TCase *kept = test_scoped_case(suite, "out of place");
    tcase_add_loop_test(kept, whatever_else_needs_the_value_keeps_it, 0, 2);
    tcase_add_loop_test(kept, a_handle_to_a_step_on_the_way_keeps_the_input, 0, 2);
    tcase_add_test(kept, a_later_kernel_of_the_same_plan_keeps_the_input);
    tcase_add_loop_test(kept, an_input_that_is_read_elsewhere_or_has_another_form_is_not_taken, 0,
                        COUNT_OF(elsewhere));
    return suite;
}
