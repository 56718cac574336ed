/* Where work runs: thresholds, policies, and falling back from a device that cannot do it. */
#include <stdlib.h>
#include <string.h>

#include "harness/values.h"
#include "support/driver.h"

static gpuarr_context *auto_context(const char *threshold)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_configure(ctx, "kernel_shape", "gpu"));
    assert_ok(gpuarr_configure(ctx, "threshold", threshold));
    return ctx;
}

/* Evaluates an array that takes one launch. */
static bool runs_on_device(gpuarr_context *ctx, const gpuarr *a)
{
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval(a));
    ck_assert_int_eq(test_launches(&before), 1);
    return test_delta(&before, "device_launches") == 1;
}

static bool fresh_line_runs_on_device(gpuarr_context *ctx, int64_t length)
{
    const gpuarr *line = affine(ramp(ctx, GPUARR_F32, length), 2);
    const bool there = runs_on_device(ctx, line);
    assert_line(line, 1, 2);
    return there;
}

START_TEST(small_arrays_load_no_driver)
{
    pretend_device.gpu = true;
    gpuarr_context *ctx = auto_context(_i ? "5000" : "");
    const gpuarr *x = ramp(ctx, GPUARR_F32, 100);
    const gpuarr *m = gpuarr_reshape(x, SHAPE(10, 10));
    assert_values(gpuarr_sum(affine(x, 2)), 10000);
    assert_ok(gpuarr_eval(gpuarr_sin(gpuarr_matmul(m, gpuarr_transpose(m)))));
    assert_ok(gpuarr_sync(ctx));
    assert_ok(gpuarr_trim(ctx));
    ck_assert_int_eq(test_driver.discoveries, 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "devices_started"), 0);
}
END_TEST

START_TEST(a_gpu_gets_lasting_work_by_default_and_a_cpu_does_not)
{
    pretend_device.gpu = _i;
    gpuarr_context *ctx = auto_context("");
    assert_ok(gpuarr_set_devices(ctx, _i ? "gpu" : "cpu"));
    if (!gpuarr_preferred_device(ctx))
        test_skip("needs a CPU device");
    /* Each line stands for one a thousand times longer. */
    assert_ok(gpuarr_set_threshold_scale(ctx, 1e-3));
    const gpuarr *x = ramp(ctx, GPUARR_F32, 100000);
    int turn = 0;
    while (turn < 500 && !runs_on_device(ctx, affine(x, 2)))
        turn++;
    ck_assert(_i ? turn > 0 && turn < 500 : turn == 500);
    assert_line(affine(x, 2), 1, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "devices_started"), _i);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 0);
}
END_TEST

START_TEST(a_threshold_is_the_first_size_on_the_device)
{
    gpuarr_context *ctx = auto_context("5000");
    ck_assert(!fresh_line_runs_on_device(ctx, 4999));
    ck_assert(fresh_line_runs_on_device(ctx, 5000));
    ck_assert(!fresh_line_runs_on_device(ctx, 4999));
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "devices_started"), 1);
}
END_TEST

static const char *const classes[] = {"elementwise", "transcendental", "reduce", "dot",
                                      "matmul",      "transpose",      "scan",   "sort",
                                      "fft",         "conv",           "linalg", "sparse"};

/* Work of a class, whose size is the square of `side`. */
static gpuarr *work_of_class(gpuarr_context *ctx, int index, int64_t side)
{
    const gpuarr *x = ramp(ctx, GPUARR_F32, side * side);
    const gpuarr *m = gpuarr_reshape(x, SHAPE(side, side));
    gpuarr_scope *on_host = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_policy(on_host, GPUARR_POLICY_HOST));
    gpuarr_sparse *sparse =
        gpuarr_sparse_from_dense(gpuarr_ones(ctx, GPUARR_F32, SHAPE(side, side - 1)));
    gpuarr_scope_end(on_host, NULL);
    gpuarr *const work[COUNT_OF(classes)] = {
        affine(x, 2),
        gpuarr_sin(x),
        gpuarr_min(affine(x, 1)),
        gpuarr_dot(x, ramp(ctx, GPUARR_F32, side * side)),
        gpuarr_matmul(m, m),
        gpuarr_reshape(gpuarr_transpose(m), SHAPE(-1)),
        gpuarr_cumsum(x),
        gpuarr_sort_axis(m, 1),
        gpuarr_fft(gpuarr_reshape(ramp(ctx, GPUARR_C64, side * 32), SHAPE(side, 32))),
        gpuarr_convolve2d(m, gpuarr_reshape(ramp(ctx, GPUARR_F32, 49), SHAPE(7, 7)),
                          GPUARR_CONVOLVE_SAME, GPUARR_CONVOLVE_DIRECT),
        gpuarr_solve(m, ramp(ctx, GPUARR_F32, side)),
        gpuarr_sparse_matmul(sparse, ramp(ctx, GPUARR_F32, side - 1)),
    };
    gpuarr_sparse_free(sparse);
    return work[index];
}

/* Without its library, a class has only one place to run. */
static bool has_a_choice(int index)
{
    return (test_has_vkfft || strcmp(classes[index], "fft") != 0) &&
           (test_has_lapack || strcmp(classes[index], "linalg") != 0);
}

START_TEST(each_class_has_its_own_threshold)
{
    gpuarr_context *ctx = auto_context("");
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    for (int chosen = 0; chosen < COUNT_OF(classes); chosen++) {
        if (!has_a_choice(chosen))
            continue;
        assert_ok(gpuarr_device_set_threshold(device, "all", GPUARR_NEVER, GPUARR_NEVER));
        assert_ok(gpuarr_device_set_threshold(device, classes[chosen], 64 * 64, 64 * 64));
        ck_assert(!runs_on_device(ctx, work_of_class(ctx, chosen, 63)));
        for (int index = 0; index < COUNT_OF(classes); index++)
            if (has_a_choice(index))
                ck_assert_msg(runs_on_device(ctx, work_of_class(ctx, index, 64)) ==
                                  (index == chosen),
                              "%s work with a threshold for %s", classes[index], classes[chosen]);
    }
}
END_TEST

static gpuarr *resident_line(gpuarr_context *ctx, int64_t length)
{
    gpuarr *x = affine(ramp(ctx, GPUARR_F32, length), 1);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    assert_ok(gpuarr_eval(x));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    return x;
}

START_TEST(the_threshold_is_lower_for_data_that_is_there)
{
    gpuarr_context *ctx = auto_context("");
    assert_ok(gpuarr_device_set_threshold(gpuarr_preferred_device(ctx), "all", 1000, 9000));
    ck_assert(!fresh_line_runs_on_device(ctx, 8999));
    ck_assert(fresh_line_runs_on_device(ctx, 9000));
    ck_assert(!runs_on_device(ctx, affine(resident_line(ctx, 999), 2)));
    ck_assert(runs_on_device(ctx, affine(resident_line(ctx, 1000), 2)));

    /* With half of the input there, it is half way. */
    for (int64_t length = 4900; length <= 5100; length += 200) {
        const gpuarr *sum = gpuarr_add(resident_line(ctx, length), ramp(ctx, GPUARR_F32, length));
        ck_assert_int_eq(runs_on_device(ctx, sum), length > 5000);
        assert_line(sum, 1, 2);
    }
}
END_TEST

START_TEST(work_moves_from_host_to_one_device_to_another_as_it_grows)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    gpuarr_context *ctx = auto_context("");
    const int last = gpuarr_device_count(ctx) - 1;
    if (last < 1 || gpuarr_device_type_of(gpuarr_device_at(ctx, last - 1)) != GPUARR_DEVICE_CPU)
        test_skip("needs two PoCL devices");
    gpuarr_device *large = gpuarr_device_at(ctx, last - 1);
    gpuarr_device *medium = gpuarr_device_at(ctx, last);
    assert_ok(gpuarr_set_devices(ctx, "cpu"));
    assert_ok(gpuarr_device_set_threshold(medium, "all", 1000, 1000));
    assert_ok(gpuarr_device_set_threshold(large, "all", 10000, 10000));

    ck_assert(!fresh_line_runs_on_device(ctx, 999));
    const gpuarr *x = ramp(ctx, GPUARR_F32, 10000);
    ck_assert(runs_on_device(ctx, affine(gpuarr_slice_axis(x, 0, 0, 9999, 1), 2)));
    ck_assert_int_gt(gpuarr_device_memory_used(medium), 0);
    ck_assert_int_eq(gpuarr_device_memory_used(large), 0);

    const int64_t used = gpuarr_device_memory_used(medium);
    const gpuarr *y = affine(x, 2);
    ck_assert(runs_on_device(ctx, y));
    ck_assert_int_eq(gpuarr_device_memory_used(medium), used);
    ck_assert_int_gt(gpuarr_device_memory_used(large), 0);

    /* From one device to the other. */
    const gpuarr *z = affine(gpuarr_slice_axis(y, 0, 0, 2000, 1), 3);
    ck_assert(runs_on_device(ctx, z));
    ck_assert_int_gt(gpuarr_device_memory_used(medium), used);
    assert_line(z, 4, 6);
    ck_assert_int_eq(gpuarr_counter(ctx, "devices_started"), 2);
}
END_TEST

START_TEST(an_array_moves_between_devices)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    gpuarr_context *ctx = auto_context("");
    assert_ok(gpuarr_set_zero_copy(ctx, _i));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_RESIDENT));
    const int last = gpuarr_device_count(ctx) - 1;
    if (last < 1)
        test_skip("needs two devices");
    gpuarr_device *host = gpuarr_host_device(ctx);
    gpuarr_device *first = gpuarr_device_at(ctx, 0);
    gpuarr_device *second = gpuarr_device_at(ctx, last);
    gpuarr_device *const tour[] = {first, second, first, host, second, second, host};

    gpuarr *x = affine(ramp(ctx, GPUARR_F32, 100000), 1);
    ck_assert(!gpuarr_device_of(x) && !gpuarr_is_on(x, host));
    for (int i = 0; i < COUNT_OF(tour); i++) {
        assert_ok(gpuarr_move(gpuarr_slice_axis(x, 0, 5, 9, 1), tour[i]));
        ck_assert(gpuarr_device_of(x) == tour[i] && gpuarr_is_on(x, tour[i]));
        ck_assert_int_eq(gpuarr_is_on(x, first) + gpuarr_is_on(x, second), tour[i] != host);
        assert_line(x, i + 1, 1);
        x = affine(x, 1);
        ck_assert_int_eq(runs_on_device(ctx, x), tour[i] != host);
        ck_assert(gpuarr_device_of(x) == tour[i]);
    }
    ck_assert_int_eq(gpuarr_counter(ctx, "spills"), 0);

    assert_ok(gpuarr_move(x, first));
    ck_assert_ptr_nonnull(gpuarr_map(x));
    assert_error(gpuarr_move(x, host), GPUARR_ERROR_ARGUMENT, "move", "mapped");
    assert_ok(gpuarr_unmap(x));
    assert_error(gpuarr_move(x, gpuarr_host_device(auto_context(""))), GPUARR_ERROR_ARGUMENT,
                 "another context");
    assert_ok(gpuarr_set_zero_copy(ctx, false));
    assert_ok(gpuarr_device_set_memory_limit(second, 1000));
    assert_error(gpuarr_move(x, second), GPUARR_ERROR_MEMORY, "move");
    ck_assert(gpuarr_device_of(x) == first);
    assert_line(x, COUNT_OF(tour) + 1, 1);
    assert_ok(gpuarr_move(gpuarr_scalar(1), first));
}
END_TEST

START_TEST(every_policy_gives_the_same_results)
{
    static const char *const policies[] = {"resident", "cost", "adaptive", "callback"};
    gpuarr_context *ctx = auto_context("");
    assert_ok(gpuarr_configure(ctx, "policy", policies[_i]));
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    assert_ok(gpuarr_device_set_speedup(device, "all", 100));
    assert_ok(gpuarr_set_threshold_scale(ctx, 1e-5));
    if (_i == 3)
        assert_ok(gpuarr_device_set_threshold(device, "all", 1, 1));
    gpuarr *x = ramp(ctx, GPUARR_F32, 100000);
    assert_ok(gpuarr_move(x, device));
    for (int turn = 0; turn < 50; turn++)
        assert_ok(gpuarr_eval(x = affine(x, 1)));
    assert_line(x, 50, 1);
    ck_assert_int_gt(gpuarr_counter(ctx, "device_launches"), 0);
}
END_TEST

START_TEST(forced_policies_ignore_thresholds)
{
    gpuarr_context *ctx = auto_context("100");
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    ck_assert(!fresh_line_runs_on_device(ctx, 100000));
    ck_assert_int_eq(test_driver.discoveries, 0);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    ck_assert(fresh_line_runs_on_device(ctx, 2));
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 0);
}
END_TEST

START_TEST(without_a_driver_the_host_does_everything)
{
    setenv("OCL_ICD_VENDORS", test_temp_dir(), 1);
    test_driver.before_discovery = NULL; /* which skips the test where there is no device */
    unsetenv("OCL_ICD_FILENAMES");
    gpuarr_context *ctx = auto_context("1");
    ck_assert(!fresh_line_runs_on_device(ctx, 1000));
    ck_assert_int_eq(gpuarr_device_count(ctx), 0);
    ck_assert_str_eq(gpuarr_last_error(), "");
    assert_error(!gpuarr_preferred_device(ctx), GPUARR_ERROR_DEVICE, "install", "pocl");

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    const gpuarr *y = affine(ramp(ctx, GPUARR_F32, 10), 2);
    assert_error(gpuarr_eval(y), GPUARR_ERROR_DEVICE, "install");
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_line(y, 1, 2);
}
END_TEST

START_TEST(the_list_none_leaves_opencl_alone)
{
    gpuarr_context *ctx = auto_context("1");
    assert_ok(gpuarr_set_devices(ctx, " None "));
    ck_assert(!fresh_line_runs_on_device(ctx, 1000));
    ck_assert_int_eq(gpuarr_device_count(ctx), 0);
    assert_error(!gpuarr_preferred_device(ctx), GPUARR_ERROR_DEVICE, "GPUARR_DEVICE", "none");
    ck_assert_int_eq(test_driver.discoveries, 0);
}
END_TEST

START_TEST(a_device_without_doubles_does_all_float32_work)
{
    if (_i == 0)
        test_need_cpu_shape();
    pretend_device.lack_doubles = true;
    gpuarr_context *ctx = auto_context("1");
    assert_ok(gpuarr_configure(ctx, "kernel_shape", _i ? "gpu" : "cpu"));
    assert_ok(gpuarr_set_cache_dir(ctx, test_temp_dir()));
    ck_assert(!gpuarr_device_has_doubles(gpuarr_preferred_device(ctx)));

    const gpuarr *x = gpuarr_mul(gpuarr_arange(ctx, 0, 2, 0.5, GPUARR_F32), gpuarr_scalar(4));
    const gpuarr *zeros = gpuarr_mul(x, gpuarr_scalar(0));
    const gpuarr *results[] = {gpuarr_mean(x), gpuarr_var(x), gpuarr_argmax(x),
                               gpuarr_sum(gpuarr_add(gpuarr_exp(zeros), gpuarr_sigmoid(zeros)))};
    assert_ok(gpuarr_eval_many(COUNT_OF(results), results));
    const number wanted[] = {3, 5, 3, 6};
    for (int i = 0; i < COUNT_OF(results); i++)
        assert_values(results[i], wanted[i]);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);
    ck_assert_int_gt(test_driver.sources, 0);

    const gpuarr *wide = affine(ramp(ctx, GPUARR_F64, 1000), 2);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    assert_error(gpuarr_eval(wide), GPUARR_ERROR_DEVICE, "float64");
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    ck_assert(!runs_on_device(ctx, wide));
    assert_line(wide, 1, 2);
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
}
END_TEST

START_TEST(small_and_odd_work_group_limits)
{
    static const int limits[] = {24, 1, 7, 100};
    pretend_device.largest_group = limits[_i];
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    const gpuarr *x = ramp(ctx, GPUARR_I32, 60 * 500);
    const gpuarr *m = gpuarr_reshape(x, SHAPE(60, 500));
    assert_line(affine(x, 2), 1, 2);
    assert_values(gpuarr_sum(x), 30000 * 29999 / 2.0L);
    assert_line(gpuarr_sum_axes(m, AXES(0), false), 500 * 60 * 59 / 2.0L, 60);
    assert_line(gpuarr_sum_axes(m, AXES(1), false), 500 * 499 / 2.0L, 500 * 500);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);
}
END_TEST

START_TEST(a_kernel_may_allow_smaller_groups_than_its_device)
{
    pretend_device.largest_kernel_group = 24;
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    const gpuarr *x = ramp(ctx, GPUARR_I32, 60 * 500);
    gpuarr_clear_error();
    assert_line(affine(x, 2), 1, 2);
    assert_values(gpuarr_sum(x), 30000 * 29999 / 2.0L);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);
}
END_TEST

static const pretended_device unfit[] = {
    {.opencl_version = "OpenCL 1.1 Mesa"}, {.is_embedded = true}, {.is_big_endian = true}};

START_TEST(unfit_devices_are_left_out)
{
    pretend_device = unfit[_i];
    ck_assert_int_eq(gpuarr_device_count(test_own(gpuarr_context_new())), 0);
    ck_assert_int_eq(test_driver.discoveries, 1);
}
END_TEST

static const struct {
    int *when;
    int code;
    gpuarr_status status;
} failures[] = {
    {&test_driver.buffer_error, DRIVER_ALLOCATION_FAILURE, GPUARR_ERROR_MEMORY},
    {&test_driver.launch_error, DRIVER_ALLOCATION_FAILURE, GPUARR_ERROR_MEMORY},
    {&test_driver.build_error, DRIVER_BUILD_FAILURE, GPUARR_ERROR_DEVICE},
};

START_TEST(a_failing_driver_is_an_error_or_a_fallback)
{
    gpuarr_context *ctx = auto_context("1");
    const char *name = gpuarr_device_name(gpuarr_preferred_device(ctx));
    const gpuarr *y = affine(ramp(ctx, GPUARR_F32, 1000), 2);
    *failures[_i].when = failures[_i].code;

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    assert_error(gpuarr_eval(y) == failures[_i].status, failures[_i].status, name);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    ck_assert(!runs_on_device(ctx, y));
    assert_line(y, 1, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 1);
    ck_assert_str_eq(gpuarr_last_error(), "");

    *failures[_i].when = 0;
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    ck_assert(fresh_line_runs_on_device(ctx, 1000));
}
END_TEST

START_TEST(late_failures_come_at_the_read_or_the_sync)
{
    gpuarr_context *ctx = auto_context("");
    const gpuarr *sound = resident_line(ctx, 1000);
    assert_ok(gpuarr_sync(ctx));
    const gpuarr *y = resident_line(ctx, 1000);
    const char *name = gpuarr_device_name(gpuarr_preferred_device(ctx));
    test_driver.read_error = test_driver.finish_error = DRIVER_OUT_OF_RESOURCES;
    float out[1000];
    ck_assert_int_ne(gpuarr_to_host(y, out, sizeof out), GPUARR_OK);
    ck_assert_ptr_nonnull(strstr(gpuarr_last_error(), name));
    ck_assert_int_ne(gpuarr_eval(affine(y, 2)), GPUARR_OK);
    gpuarr_clear_error();
    ck_assert_int_ne(gpuarr_sync(ctx), GPUARR_OK);
    ck_assert_ptr_nonnull(strstr(gpuarr_last_error(), name));

    test_driver.read_error = test_driver.finish_error = 0;
    assert_error(gpuarr_to_host(y, out, sizeof out) != GPUARR_OK, GPUARR_ERROR_DEVICE, "was lost");
    assert_line(affine(sound, 2), 3, 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("dispatch");
    TCase *thresholds = test_scoped_case(suite, "thresholds");
    tcase_add_loop_test(thresholds, small_arrays_load_no_driver, 0, 2);
    tcase_add_loop_test(thresholds, a_gpu_gets_lasting_work_by_default_and_a_cpu_does_not, 0, 2);
    tcase_add_test(thresholds, a_threshold_is_the_first_size_on_the_device);
    tcase_add_test(thresholds, each_class_has_its_own_threshold);
    tcase_add_test(thresholds, the_threshold_is_lower_for_data_that_is_there);
    tcase_add_test(thresholds, work_moves_from_host_to_one_device_to_another_as_it_grows);
    tcase_add_loop_test(thresholds, an_array_moves_between_devices, 0, 2);
    tcase_add_loop_test(thresholds, every_policy_gives_the_same_results, 0, 4);
    tcase_add_test(thresholds, forced_policies_ignore_thresholds);

    TCase *devices = test_scoped_case(suite, "devices");
    tcase_add_test(devices, without_a_driver_the_host_does_everything);
    tcase_add_test(devices, the_list_none_leaves_opencl_alone);
    tcase_add_loop_test(devices, a_device_without_doubles_does_all_float32_work, 0, 2);
    tcase_add_loop_test(devices, small_and_odd_work_group_limits, 0, test_full() ? 4 : 1);
    tcase_add_test(devices, a_kernel_may_allow_smaller_groups_than_its_device);
    tcase_add_loop_test(devices, unfit_devices_are_left_out, 0, COUNT_OF(unfit));
    tcase_add_loop_test(devices, a_failing_driver_is_an_error_or_a_fallback, 0, COUNT_OF(failures));
    tcase_add_test(devices, late_failures_come_at_the_read_or_the_sync);
    return suite;
}
