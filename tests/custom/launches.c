/* Launches of users' kernels: their results, their order among lazy work, and their dispatch. */
#include <string.h>

#include "../harness/backends.h"
#include "../harness/values.h"
#include "../support/driver.h"
#include "suite.h"

/* The loop tests run on the host, on a device that copies, and on one that need not. */
enum {
    ON_HOST,
    COPYING,
    SHARING,
    PLACES
};

static int host_calls;

static gpuarr_context *context_at(int place)
{
    gpuarr_context *ctx = test_own(test_context(place == ON_HOST ? TEST_HOST : TEST_CPU_SHAPE));
    assert_ok(gpuarr_set_zero_copy(ctx, place == SHARING));
    return ctx;
}

static gpuarr_kernel *axpy_at(int place)
{
    gpuarr_kernel *kernel = shared_kernel("axpy");
    if (place == ON_HOST)
        assert_ok(gpuarr_kernel_set_host(kernel, axpy_on_host, &host_calls));
    return kernel;
}

/* Built-in work runs on the host, to save builds. */
static gpuarr_context *mixed_context(int place)
{
    gpuarr_context *ctx = context_at(place);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    return ctx;
}

START_TEST(a_launch_is_lazy_and_changes_only_its_handle)
{
    gpuarr_context *ctx = mixed_context(_i);
    gpuarr *x = integers(ctx, LIST(1, 2, 3, 4));
    gpuarr *y = integers(ctx, LIST(10, 20, 30, 40));
    const gpuarr *pending = gpuarr_mul(gpuarr_scalar_int(2), y);
    const gpuarr *view = gpuarr_slice_axis(y, 0, 2, 4, 1);
    gpuarr *kept = gpuarr_keep(y);

    const test_counters before = test_counters_of(ctx);
    assert_ok(axpy(axpy_at(_i), y, 3, x));
    assert_ok(gpuarr_assign(x, gpuarr_zeros(ctx, GPUARR_I32, SHAPE(4))));
    ck_assert_int_eq(test_launches(&before), 0);
    assert_integers(y, 13, 26, 39, 52);
    assert_integers(y, 13, 26, 39, 52);
    assert_delta(&before, _i == ON_HOST ? "host_launches" : "device_launches", 1);
    ck_assert_int_eq(test_launches(&before), 1);
    assert_delta(&before, "updates_in_place", 0);

    assert_integers(pending, 20, 40, 60, 80);
    assert_integers(view, 30, 40);
    assert_integers(kept, 10, 20, 30, 40);
    gpuarr_free(kept);
}
END_TEST

START_TEST(views_constants_and_pending_work_arrive_dense)
{
    gpuarr_context *ctx = mixed_context(_i);
    gpuarr_kernel *kernel = axpy_at(_i);
    const gpuarr *square = gpuarr_reshape(integers(ctx, LIST(1, 2, 3, 4)), SHAPE(2, 2));
    gpuarr *y = gpuarr_transpose(square);
    assert_ok(axpy(kernel, y, 10, square));
    assert_integers(y, 11, 23, 32, 44);
    assert_integers(square, 1, 2, 3, 4);
    ck_assert_int_eq(gpuarr_ndim(y), 2);

    const gpuarr *steps = gpuarr_arange_int(ctx, 0, 8, 1, GPUARR_I32);
    y = gpuarr_full_int(ctx, 100, GPUARR_I32, SHAPE(4));
    assert_ok(axpy(kernel, y, 1, gpuarr_slice_axis(steps, 0, 7, 3, -1)));
    assert_ok(axpy(kernel, y, 10, gpuarr_slice_axis(steps, 0, 2, 6, 1)));
    assert_ok(axpy(kernel, y, 1000, gpuarr_broadcast_to(integers(ctx, LIST(1)), SHAPE(4))));
    assert_integers(gpuarr_neg(y), -1127, -1136, -1145, -1154);
}
END_TEST

START_TEST(an_array_that_is_input_and_output_is_read_as_it_was)
{
    gpuarr_context *ctx = mixed_context(_i);
    gpuarr_kernel *kernel = axpy_at(_i);
    gpuarr *y = integers(ctx, LIST(1, 2, 3, 4));
    assert_ok(axpy(kernel, y, 1, y));
    gpuarr *reversed = gpuarr_slice_axis(y, 0, 3, -5, -1);
    assert_ok(axpy(kernel, y, 10, reversed));
    gpuarr_free(reversed);
    assert_integers(y, 82, 64, 46, 28);
}
END_TEST

START_TEST(a_steady_loop_works_in_place)
{
    gpuarr_context *ctx = context_at(_i);
    gpuarr_kernel *kernel = axpy_at(_i);
    const gpuarr *x = integers(ctx, LIST(1, 2, 3, 4));
    gpuarr *y = integers(ctx, LIST(0, 0, 0, 0));
    assert_ok(axpy(kernel, y, 0, x));
    assert_ok(gpuarr_eval(y));

    const test_counters before = test_counters_of(ctx);
    for (int turn = 1; turn <= 1000; turn++)
        if (axpy(kernel, y, turn, x) != GPUARR_OK)
            ck_abort_msg("%s", gpuarr_last_error());
    assert_ok(gpuarr_eval(y));
    test_assert_ran_on(&before, _i == ON_HOST ? TEST_HOST : TEST_CPU_SHAPE);
    ck_assert_int_eq(test_launches(&before), 1000);
    assert_delta(&before, "updates_in_place", 1000);
    assert_steady(&before);
    assert_delta(&before, "bytes_downloaded", 0);
    assert_integers(y, 500500, 1001000, 1501500, 2002000);
}
END_TEST

static void do_nothing(void *user)
{
    (void)user;
}

START_TEST(lent_memory_is_never_written)
{
    gpuarr_context *ctx = context_at(_i);
    _Alignas(64) int lent[] = {1, 2, 3, 4};
    gpuarr *y = gpuarr_lend(ctx, lent, GPUARR_I32, SHAPE(4), do_nothing, NULL);
    assert_ok(axpy(axpy_at(_i), y, 5, integers(ctx, LIST(1, 1, 1, 1))));
    assert_integers(y, 6, 7, 8, 9);
    ck_assert_int_eq(memcmp(lent, (int[]){1, 2, 3, 4}, sizeof lent), 0);
}
END_TEST

START_TEST(a_long_chain_of_launches_is_cut)
{
    gpuarr_context *ctx = context_at(ON_HOST);
    gpuarr_kernel *kernel = axpy_at(ON_HOST);
    const gpuarr *x = integers(ctx, LIST(1, 2));
    gpuarr *y = gpuarr_keep(x);
    for (int turn = 0; turn < 1000; turn++) {
        gpuarr *next = gpuarr_keep(y);
        gpuarr_free(y);
        if (axpy(kernel, y = next, 1, x) != GPUARR_OK)
            ck_abort_msg("%s", gpuarr_last_error());
    }
    ck_assert_int_gt(host_calls, 800);
    assert_integers(y, 1001, 2002);
    ck_assert_int_eq(host_calls, 1000);
    gpuarr_free(y);
}
END_TEST

static gpuarr_status split(const gpuarr *x, gpuarr *total, gpuarr *half, gpuarr *odd)
{
    gpuarr_launch *launch = gpuarr_launch_begin(shared_kernel("split"));
    gpuarr_launch_input(launch, x);
    gpuarr_launch_inout(launch, total);
    gpuarr_launch_output(launch, half);
    gpuarr_launch_output(launch, odd);
    return gpuarr_launch_end(launch, SHAPE(gpuarr_size(x)));
}

START_TEST(several_outputs_come_from_one_launch)
{
    gpuarr_context *ctx = mixed_context(_i);
    const gpuarr *x = integers(ctx, LIST(3, 8, 5, 6));
    gpuarr *total = integers(ctx, LIST(10, 10, 10, 10));
    gpuarr *half = gpuarr_add(x, x);
    gpuarr *odd = gpuarr_zeros(ctx, GPUARR_BOOL, SHAPE(4));
    const test_counters before = test_counters_of(ctx);
    assert_ok(split(x, total, half, odd));
    assert_integers(half, 1, 4, 2, 3);
    assert_integers(total, 13, 18, 15, 16);
    assert_delta(&before, "device_launches", 1);
    assert_delta(&before, "host_launches", 0);

    /* The kernel wrote to its input, and 200 for true. */
    assert_integers(x, 3, 8, 5, 6);
    uint8_t bytes[4];
    assert_ok(gpuarr_to_host(odd, bytes, sizeof bytes));
    ck_assert_mem_eq(bytes, "\1\0\1\0", sizeof bytes);
    assert_delta(&before, "device_launches", 1);
}
END_TEST

START_TEST(outputs_that_are_never_read_are_freed)
{
    gpuarr_context *ctx = mixed_context(COPYING);
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *half = gpuarr_zeros(ctx, GPUARR_I32, SHAPE(4));
    assert_ok(split(integers(ctx, LIST(3, 8, 5, 6)), gpuarr_zeros(ctx, GPUARR_I32, SHAPE(4)), half,
                    gpuarr_zeros(ctx, GPUARR_BOOL, SHAPE(4))));
    gpuarr_scope_end(scope, half);
    assert_integers(half, 1, 4, 2, 3);
    const gpuarr_device *device = gpuarr_preferred_device(ctx);
    ck_assert_int_eq(gpuarr_device_memory_peak(device), 4 * gpuarr_device_memory_used(device));
    gpuarr_free(half);
    ck_assert_int_eq(gpuarr_device_memory_used(device), 0);
}
END_TEST

START_TEST(work_groups_share_local_memory)
{
    gpuarr_context *ctx = context_at(COPYING);
    gpuarr *out = gpuarr_zeros(ctx, GPUARR_I32, SHAPE(2, 4));
    gpuarr_launch *launch = gpuarr_launch_begin(shared_kernel("mirror_tiles"));
    gpuarr_launch_output(launch, out);
    gpuarr_launch_input(launch, integers(ctx, LIST(0, 1, 2, 3, 4, 5, 6, 7)));
    gpuarr_launch_local(launch, 4 * sizeof(int));
    assert_ok(gpuarr_launch_end_in_groups(launch, SHAPE(4, 2), (const int64_t[]){2, 2}));
    assert_integers(out, 5, 4, 7, 6, 1, 0, 3, 2);
}
END_TEST

/* NVIDIA's driver says that a kernel allows 256. */
START_TEST(a_work_group_may_have_512_items)
{
    gpuarr_context *ctx = context_at(COPYING);
    if (real_device.largest_group < 512 || real_device.is_llvmpipe)
        test_skip("the device's work-groups are smaller");
    gpuarr *out = gpuarr_zeros(ctx, GPUARR_I32, SHAPE(512));
    gpuarr_launch *launch = gpuarr_launch_begin(shared_kernel("mirror_tiles"));
    gpuarr_launch_output(launch, out);
    gpuarr_launch_input(launch, ramp(ctx, GPUARR_I32, 512));
    gpuarr_launch_local(launch, 512 * sizeof(int));
    assert_ok(gpuarr_launch_end_in_groups(launch, SHAPE(512), (const int64_t[]){512}));
    assert_line(out, 511, -1);
}
END_TEST

START_TEST(a_host_function_makes_a_kernel_follow_its_class)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    gpuarr_kernel *kernel = axpy_at(ON_HOST);
    assert_ok(gpuarr_kernel_set_class(kernel, "scan"));
    assert_ok(gpuarr_configure(ctx, "threshold", "scan=4,elementwise=1000"));
    gpuarr *y = integers(ctx, LIST(1, 1, 1));
    assert_ok(axpy(kernel, y, 2, y));
    assert_integers(y, 3, 3, 3);
    ck_assert_int_eq(host_calls, 1);
    ck_assert_int_eq(test_driver.discoveries, 0);

    /* Three work-items, but four elements. */
    gpuarr *longer = integers(ctx, LIST(1, 1, 1, 1));
    assert_ok(axpy(kernel, longer, 2, y));
    assert_integers(longer, 7, 7, 7, 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 1);

    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_policy(scope, GPUARR_POLICY_HOST));
    assert_ok(axpy(kernel, longer, 1, y));
    gpuarr_scope_end(scope, NULL);
    assert_integers(longer, 10, 10, 10, 1);
    ck_assert_int_eq(host_calls, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 0);

    assert_error(gpuarr_kernel_set_class(kernel, "sort") != GPUARR_OK, GPUARR_ERROR_ARGUMENT,
                 "axpy has been launched");
}
END_TEST

START_TEST(a_failed_launch_falls_back_or_can_be_tried_again)
{
    gpuarr_context *ctx = mixed_context(COPYING);
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    const gpuarr *x = integers(ctx, LIST(1, 2, 3, 4));
    gpuarr *y = integers(ctx, LIST(0, 0, 0, 0));
    test_driver.launch_error = DRIVER_OUT_OF_RESOURCES;
    assert_ok(axpy(axpy_at(ON_HOST), y, 1, x));
    assert_integers(y, 1, 2, 3, 4);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 1);

    assert_ok(axpy(axpy_at(COPYING), y, 1, x));
    assert_error(gpuarr_eval(y) != GPUARR_OK, GPUARR_ERROR_DEVICE, "axpy", "CL_OUT_OF_RESOURCES");
    test_driver.launch_error = 0;
    assert_integers(y, 2, 4, 6, 8);
}
END_TEST

START_TEST(a_launch_that_does_not_fit_goes_to_the_host_or_fails)
{
    gpuarr_context *ctx = mixed_context(COPYING);
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    assert_ok(gpuarr_set_memory_limit(ctx, 4096));
    static const int values[4096] = {1, 2, [4095] = 3};
    const gpuarr *x = integers(ctx, COUNT_OF(values), values);
    gpuarr *y = integers(ctx, COUNT_OF(values), values);
    assert_ok(axpy(axpy_at(ON_HOST), y, 1, x));
    assert_ok(gpuarr_eval(y));
    assert_integers(gpuarr_slice_axis(y, 0, 4094, 4096, 1), 0, 6);
    ck_assert_int_eq(host_calls, 1);

    assert_ok(axpy(axpy_at(COPYING), y, 1, x));
    assert_error(gpuarr_eval(y) != GPUARR_OK, GPUARR_ERROR_MEMORY, "4096");
    assert_ok(gpuarr_set_memory_limit(ctx, 0));
    assert_ok(gpuarr_eval(y));
    assert_integers(gpuarr_slice_axis(y, 0, 0, 2, 1), 3, 6);
}
END_TEST

static void store_number(int ndim, const int64_t *global, void *const *arguments, void *user)
{
    (void)ndim, (void)global, (void)user;
    *(int *)arguments[0] = (int)*(const double *)arguments[1];
}

START_TEST(a_double_parameter_keeps_a_kernel_from_a_device_without_them)
{
    pretend_device.lack_doubles = true;
    gpuarr_context *ctx = mixed_context(COPYING);
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    gpuarr_kernel *kernel = kernel_of(
        gpuarr_source_new("f", "kernel void f(global int *y, double a) { *y = a; }", ""), "f");
    assert_ok(gpuarr_kernel_set_host(kernel, store_number, NULL));
    gpuarr *y = integers(ctx, LIST(0));
    gpuarr_launch *launch = gpuarr_launch_begin(kernel);
    gpuarr_launch_output(launch, y);
    gpuarr_launch_real(launch, 16777217.5);
    assert_ok(gpuarr_launch_end(launch, SHAPE(1)));
    assert_integers(y, 16777217);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 1);
    ck_assert_int_eq(test_driver.sources + test_driver.binaries, 0);
}
END_TEST

START_TEST(without_a_host_function_a_kernel_needs_a_device)
{
    gpuarr_context *ctx = context_at(ON_HOST);
    gpuarr *y = integers(ctx, LIST(1, 2));
    assert_error(axpy(axpy_at(COPYING), y, 1, y) != GPUARR_OK, GPUARR_ERROR_DEVICE,
                 "axpy: it has no host function");
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_set_devices(ctx, "none"));
    assert_error(axpy(axpy_at(COPYING), y, 1, y) != GPUARR_OK, GPUARR_ERROR_DEVICE, "no device");
    assert_integers(y, 1, 2);
}
END_TEST

static void launch_in_thread(int index, void *argument)
{
    void *const *shared = argument;
    gpuarr_context *ctx = index % 2 ? gpuarr_context_new() : shared[1];
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *x = integers(ctx, LIST(1, 2, 3, 4));
    gpuarr *y = integers(ctx, LIST(0, 0, 0, 0));
    for (int turn = 0; turn < 100; turn++)
        if (axpy(shared[0], y, index, x) != GPUARR_OK)
            ck_abort_msg("%s", gpuarr_last_error());
    assert_integers(y, 100 * index, 200 * index, 300 * index, 400 * index);
    gpuarr_scope_end(scope, NULL);
    if (index % 2)
        gpuarr_context_free(ctx);
}

START_TEST(threads_and_contexts_share_a_kernel)
{
    gpuarr_context *ctx = context_at(COPYING);
    if (strstr(gpuarr_device_platform(gpuarr_preferred_device(ctx)), "Oclgrind"))
        test_skip("Oclgrind runs one queue at a time");
    test_in_threads(8, 0, launch_in_thread, (void *[]){axpy_at(COPYING), ctx});
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 400);
}
END_TEST

void add_launch_tests(Suite *suite)
{
    TCase *values = test_scoped_case(suite, "launches");
    tcase_add_loop_test(values, a_launch_is_lazy_and_changes_only_its_handle, 0, PLACES);
    tcase_add_loop_test(values, views_constants_and_pending_work_arrive_dense, 0, PLACES);
    tcase_add_loop_test(values, an_array_that_is_input_and_output_is_read_as_it_was, 0, PLACES);
    tcase_add_loop_test(values, a_steady_loop_works_in_place, 0, PLACES);
    tcase_add_loop_test(values, lent_memory_is_never_written, 0, PLACES);
    tcase_add_test(values, a_long_chain_of_launches_is_cut);
    tcase_add_loop_test(values, several_outputs_come_from_one_launch, COPYING, PLACES);
    tcase_add_test(values, outputs_that_are_never_read_are_freed);
    tcase_add_test(values, work_groups_share_local_memory);
    tcase_add_test(values, a_work_group_may_have_512_items);
    tcase_add_test(values, a_host_function_makes_a_kernel_follow_its_class);
    tcase_add_test(values, a_failed_launch_falls_back_or_can_be_tried_again);
    tcase_add_test(values, a_launch_that_does_not_fit_goes_to_the_host_or_fails);
    tcase_add_test(values, a_double_parameter_keeps_a_kernel_from_a_device_without_them);
    tcase_add_test(values, without_a_host_function_a_kernel_needs_a_device);
    tcase_add_test(values, threads_and_contexts_share_a_kernel);
}
