/* Bytes on their way to and from a device: staged, pinned, not copied at all, or lost. */
#include <gpuarr/opencl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/values.h"
#include "support/driver.h"

enum {
    MIB = 1 << 20,
    N = 1 << 18,
    /* The floats in more pieces than the staging ring has slots, with a short one at the end. */
    VAST = 11 * MIB + 12
};

static gpuarr_context *device_context(bool zero_copy)
{
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_zero_copy(ctx, zero_copy));
    return ctx;
}

/* Floats that are exact, and do not repeat with any period that is a power of two. */
static float *new_pattern(int64_t count)
{
    float *data = test_alloc(count, sizeof *data);
    for (int64_t i = 0; i < count; i++)
        data[i] = (float)(i % 1000003);
    return data;
}

static void assert_doubled(const float *got, const float *data, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (got[i] != 2 * data[i] + 1)
            ck_abort_msg("element %lld is %g", (long long)i, got[i]);
}

static gpuarr_status double_on_device(gpuarr_context *ctx, const float *data, float *got)
{
    gpuarr *x = gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(VAST));
    gpuarr *y = affine(x, 2);
    gpuarr_free(x);
    const gpuarr_status status = gpuarr_to_host(y, got, VAST * sizeof *got);
    gpuarr_free(y);
    return status;
}

static const char *doomed_call;
static int calls_to_spare;

static int fail_once(const char *call)
{
    return strcmp(call, doomed_call) == 0 && calls_to_spare-- == 0 ? DRIVER_OUT_OF_RESOURCES : 0;
}

static void doom(const char *call, int spared)
{
    doomed_call = call;
    calls_to_spare = spared;
    test_driver.fault = fail_once;
}

START_TEST(large_copies_are_staged_once_that_repays)
{
    gpuarr_context *ctx = device_context(false);
    assert_ok(gpuarr_set_threads(ctx, 3));
    float *data = new_pattern(VAST);
    float *got = test_alloc(VAST, sizeof *got);
    assert_ok(double_on_device(ctx, data, got));
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_staged"), 0);

    const gpuarr *y = affine(gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(VAST)), 2);
    assert_ok(gpuarr_eval(y));
    assert_ok(gpuarr_to_host(gpuarr_slice_axis(y, 0, 5, GPUARR_NONE, 1), got, VAST * sizeof *got));
    assert_doubled(got, data + 5, VAST - 5);
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_staged"), (2 * VAST - 5) * sizeof *got);

    /* Each fails with other pieces in flight. */
    const char *const calls[] = {"clEnqueueWriteBuffer", "clWaitForEvents", "clEnqueueReadBuffer"};
    assert_ok(double_on_device(ctx, data, got));
    assert_doubled(got, data, VAST);
    const int holdings = test_driver.holdings;
    for (int i = 0; i < COUNT_OF(calls); i++) {
        doom(calls[i], 2);
        assert_error(double_on_device(ctx, data, got), GPUARR_ERROR_DEVICE, calls[i]);
        ck_assert_int_eq(test_driver.holdings, holdings);
    }

    const test_counters before = test_counters_of(ctx);
    assert_line(affine(ramp(ctx, GPUARR_F32, N), 2), 1, 2);
    gpuarr *pinned = gpuarr_pinned(ctx, GPUARR_F32, SHAPE(VAST));
    float *elements = gpuarr_map_writable(pinned);
    assert_ok(gpuarr_eval_into(y, elements, VAST * sizeof *elements));
    assert_doubled(elements, data, VAST);
    assert_ok(gpuarr_unmap(pinned));
    assert_values(gpuarr_slice_at(pinned, 0, 7), 15);
    assert_ok(gpuarr_eval(affine(pinned, 2)));
    assert_delta(&before, "bytes_uploaded", (N + VAST) * sizeof *elements);
    assert_delta(&before, "bytes_staged", 0);
    free(got);
    free(data);
}
END_TEST

START_TEST(a_pinned_array_is_the_drivers_memory_where_there_is_one)
{
    gpuarr_context *ctx = test_own(test_context(_i ? TEST_GPU_SHAPE : TEST_HOST));
    gpuarr *x = gpuarr_pinned(ctx, GPUARR_F32, SHAPE(2, N));
    ck_assert_int_eq(test_driver.buffers_made, _i);
    ck_assert_int_eq(test_driver.discoveries > 0, _i);
    assert_shape(x, 2, N);
    assert_line(x, 0, 0);

    float *first = NULL;
    for (int turn = 1; turn <= 2; turn++) {
        float *elements = gpuarr_map_writable(x);
        first = first ? first : elements;
        ck_assert_ptr_eq(elements, first);
        for (int i = 0; i < 2 * N; i++)
            elements[i] = (float)(turn * i);
        assert_ok(gpuarr_unmap(x));
        assert_line(affine(x, 2), 1, 2 * turn);
    }
    const int released = test_driver.buffers_released;
    gpuarr_free(x);
    ck_assert_int_eq(test_driver.buffers_released, released + _i);
    assert_shape(gpuarr_pinned(ctx, GPUARR_F32, SHAPE(0, 3)), 0, 3);
    assert_error(!gpuarr_pinned(ctx, GPUARR_F32, SHAPE(-1)), GPUARR_ERROR_SHAPE, "pinned");
}
END_TEST

static gpuarr_context *sharing_context(void)
{
    gpuarr_context *ctx = device_context(true);
    cl_bool shares = CL_FALSE;
    clGetDeviceInfo(gpuarr_device_cl_id(gpuarr_preferred_device(ctx)),
                    CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares, &shares, NULL);
    if (!shares)
        test_skip("needs a device that shares the host's memory");
    return ctx;
}

START_TEST(shared_memory_is_not_copied)
{
    gpuarr_context *ctx = sharing_context();
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    for (int turn = 0; turn < 4; turn++) {
        assert_ok(gpuarr_set_policy(ctx, turn % 2 ? GPUARR_POLICY_HOST : GPUARR_POLICY_DEVICE));
        x = affine(x, 2);
        const float *elements = gpuarr_map(x);
        ck_assert(elements[3] == (float)(8 << turn) - 1);
    }
    assert_line(x, 15, 16);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_uploaded"), 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_downloaded"), 0);
    ck_assert_int_eq(gpuarr_device_memory_peak(gpuarr_preferred_device(ctx)),
                     2 * N * sizeof(float));
}
END_TEST

static void scribble(void *data)
{
    memset(data, 0xff, N * sizeof(float));
}

static void overwrite_through_the_pool(gpuarr_context *ctx, gpuarr *x)
{
    gpuarr_free(x);
    assert_ok(gpuarr_eval(gpuarr_full(ctx, -1, GPUARR_F32, SHAPE(N))));
}

static void overwrite_by_mapping(gpuarr_context *ctx, gpuarr *x)
{
    (void)ctx;
    scribble(gpuarr_map_writable(x));
    assert_ok(gpuarr_unmap(x));
}

static void overwrite_by_an_update(gpuarr_context *ctx, gpuarr *x)
{
    (void)ctx;
    const gpuarr *next = affine(x, 7);
    gpuarr_free(x);
    assert_ok(gpuarr_eval(next));
}

/* The last of the readers has a long wait, in which the host could get ahead of it. */
START_TEST(queued_work_is_done_before_its_input_is_overwritten)
{
    void (*const ways[])(gpuarr_context *, gpuarr *) = {
        overwrite_through_the_pool, overwrite_by_mapping, overwrite_by_an_update};
    gpuarr_context *ctx = sharing_context();
    const bool is_lent = _i == COUNT_OF(ways);
    float *data = aligned_alloc(64, N * sizeof *data);
    for (int i = 0; i < N; i++)
        data[i] = (float)i;
    gpuarr *x = is_lent ? gpuarr_lend(ctx, data, GPUARR_F32, SHAPE(N), scribble, data)
                        : gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(N));
    gpuarr *reader = NULL;
    for (int i = 1; i <= 100; i++) {
        gpuarr_free(reader);
        reader = affine(x, i % 7);
        assert_ok(gpuarr_eval(reader));
    }
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    ways[_i % COUNT_OF(ways)](ctx, x);
    assert_line(reader, 1, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_uploaded"), 0);
    free(data);
}
END_TEST

START_TEST(two_devices_hand_an_array_to_one_another)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    gpuarr_context *ctx = device_context(_i);
    if (gpuarr_device_count(ctx) < 2)
        test_skip("needs two devices");
    assert_ok(gpuarr_set_memory_limit(ctx, 2 * N * sizeof(float)));
    const gpuarr *steps[9] = {ramp(ctx, GPUARR_F32, N)};
    for (int i = 1; i < COUNT_OF(steps); i++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        assert_ok(gpuarr_scope_force_device(scope, gpuarr_device_at(ctx, i % 2)));
        steps[i] = gpuarr_scope_end(scope, affine(steps[i - 1], 1));
        assert_ok(gpuarr_eval(steps[i]));
    }
    for (int i = 0; i < COUNT_OF(steps); i++)
        assert_line(steps[i], i, 1);
    ck_assert_int_gt(gpuarr_counter(ctx, "spills"), 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "devices_started"), 2);
}
END_TEST

typedef struct inheritance {
    gpuarr_context *ctx;
    gpuarr *input, *result, *pinned;
} inheritance;

static void use_and_free(void *argument)
{
    const inheritance *from = argument;
    alarm(200);
    assert_ok(gpuarr_set_policy(from->ctx, GPUARR_POLICY_HOST));
    assert_line(gpuarr_add(from->input, from->result), 1, 3);
    ck_assert(gpuarr_map_writable(from->input));
    gpuarr_free(from->input);
    gpuarr_free(from->result);
    gpuarr_free(from->pinned);
    assert_ok(gpuarr_trim(from->ctx));
}

START_TEST(a_child_lets_go_of_shared_memory_without_the_driver)
{
    gpuarr_context *ctx = sharing_context();
    inheritance arrays = {ctx, ramp(ctx, GPUARR_F32, N), NULL,
                          gpuarr_pinned(ctx, GPUARR_F32, SHAPE(N))};
    arrays.result = affine(arrays.input, 2);
    ck_assert(gpuarr_map(arrays.result));
    const gpuarr *queued = affine(arrays.input, 3);
    assert_ok(gpuarr_eval(queued));
    test_in_process(use_and_free, &arrays);
    assert_line(queued, 1, 3);
}
END_TEST

static int starve_flush(const char *call)
{
    return strcmp(call, "clFlush") == 0 ? DRIVER_OUT_OF_HOST_MEMORY : 0;
}

START_TEST(a_late_lack_of_memory_is_reported_once)
{
    gpuarr_context *ctx = device_context(false);
    if (strstr(gpuarr_device_vendor(gpuarr_preferred_device(ctx)), "NVIDIA"))
        test_skip("NVIDIA's queues are not flushed");
    const gpuarr *x = ramp(ctx, GPUARR_F32, N);
    test_driver.fault = starve_flush;
    assert_error(!gpuarr_map(affine(x, 2)), GPUARR_ERROR_MEMORY, "CL_OUT_OF_HOST_MEMORY");
    test_driver.fault = NULL;
    assert_line(affine(x, 2), 1, 2);
}
END_TEST

static int fail_all(const char *call)
{
    (void)call;
    return DRIVER_OUT_OF_RESOURCES;
}

START_TEST(when_a_device_is_lost_what_the_host_has_goes_on)
{
    gpuarr_context *ctx = device_context(_i);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    const gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const gpuarr *finished = affine(x, 2);
    assert_ok(gpuarr_eval(finished));
    assert_ok(gpuarr_sync(ctx));
    const gpuarr *unfinished = affine(x, 3);
    assert_ok(gpuarr_eval(unfinished));

    test_driver.fault = fail_all;
    assert_line(affine(x, 4), 1, 4);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 1);
    assert_error(gpuarr_eval(affine(finished, 2)), GPUARR_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    assert_error(gpuarr_eval(affine(unfinished, 2)), GPUARR_ERROR_DEVICE, "was lost");
    assert_error(gpuarr_sync(ctx), GPUARR_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");

    test_driver.fault = NULL;
    assert_line(finished, 1, 2);
    assert_error(gpuarr_eval(affine(unfinished, 2)), GPUARR_ERROR_DEVICE, "was lost");
}
END_TEST

static int crash_kernels(const char *call)
{
    if (strstr(call, "NDRange"))
        return DRIVER_DROPS_LAUNCH;
    const bool waits = strstr(call, "Read") || strstr(call, "Map") || strstr(call, "Finish");
    return waits ? DRIVER_OUT_OF_RESOURCES : 0;
}

START_TEST(a_failure_that_shows_only_at_the_read_falls_back_if_the_inputs_survive)
{
    gpuarr_context *ctx = device_context(_i);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    gpuarr *resident = affine(x, 2);
    assert_line(resident, 1, 2);
    test_driver.fault = crash_kernels;
    gpuarr *strict = affine(x, 3);
    assert_error(!gpuarr_map(strict), GPUARR_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    assert_line(strict, 1, 3);
    const float *elements = gpuarr_map(affine(x, 4));
    ck_assert(elements && elements[10] == 41);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 2);
    ck_assert_str_eq(gpuarr_last_error(), "");

    gpuarr *in_place = affine(resident, 2);
    gpuarr_free(resident);
    assert_error(!gpuarr_map(in_place), GPUARR_ERROR_DEVICE, "was lost");
    test_driver.fault = NULL;
    assert_error(!gpuarr_map(in_place), GPUARR_ERROR_DEVICE, "was lost");
}
END_TEST

START_TEST(a_buffer_that_is_handed_out_is_lost_too)
{
    gpuarr_context *ctx = device_context(false);
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    gpuarr *read = affine(ramp(ctx, GPUARR_F32, N), 2);
    gpuarr *written = ramp(ctx, GPUARR_F32, N);
    gpuarr *unmapped = ramp(ctx, GPUARR_F32, N);
    ck_assert(gpuarr_map_cl_mem_writable(written, device));
    ck_assert(gpuarr_map_cl_mem_writable(unmapped, device));
    assert_ok(gpuarr_sync(ctx));
    assert_ok(gpuarr_unmap(unmapped));
    ck_assert(gpuarr_map_cl_mem(read, device));

    doom("clFinish", 0);
    assert_error(gpuarr_sync(ctx), GPUARR_ERROR_DEVICE, "clFinish");
    assert_ok(gpuarr_unmap(read));
    assert_ok(gpuarr_unmap(written));
    assert_error(!gpuarr_map(read), GPUARR_ERROR_DEVICE, "was lost");
    assert_error(!gpuarr_map(written), GPUARR_ERROR_DEVICE, "was lost");
    assert_error(!gpuarr_map(unmapped), GPUARR_ERROR_DEVICE, "was lost");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("transfers");
    TCase *copies = test_scoped_case(suite, "copies");
    tcase_add_test(copies, large_copies_are_staged_once_that_repays);
    tcase_add_loop_test(copies, a_pinned_array_is_the_drivers_memory_where_there_is_one, 0, 2);
    tcase_add_loop_test(copies, two_devices_hand_an_array_to_one_another, 0, 2);

    TCase *sharing = test_scoped_case(suite, "zero copy");
    tcase_add_test(sharing, shared_memory_is_not_copied);
    tcase_add_test(sharing, a_child_lets_go_of_shared_memory_without_the_driver);
    tcase_add_loop_test(sharing, queued_work_is_done_before_its_input_is_overwritten, 0, 4);

    TCase *losses = test_scoped_case(suite, "losses");
    tcase_add_loop_test(losses, when_a_device_is_lost_what_the_host_has_goes_on, 0, 2);
    tcase_add_loop_test(
        losses, a_failure_that_shows_only_at_the_read_falls_back_if_the_inputs_survive, 0, 2);
    tcase_add_test(losses, a_late_lack_of_memory_is_reported_once);
    tcase_add_test(losses, a_buffer_that_is_handed_out_is_lost_too);
    return suite;
}
