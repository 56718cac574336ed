/* Fails each allocation of a transform in turn, VkFFT's among them, and each call to the driver. It
 * must report that, leak nothing, and work the next time. */
#include "../harness/countdown.h"
#include "../support/driver.h"
#include "../support/heap.h"
#include "reference.h"

static const struct {
    test_backend backend;
    int64_t length;
    bool fails_driver;
} cases[] = {
    {TEST_HOST, 12, false},      {TEST_HOST, 1024, false},   {TEST_HOST, 422, false},
    {TEST_GPU_SHAPE, 17, false}, {TEST_GPU_SHAPE, 17, true},
};

static bool nothing_fails(const char *call)
{
    (void)call;
    return false;
}

static int driver_fault(const char *call)
{
    return countdown_strikes(call) ? DRIVER_OUT_OF_RESOURCES : 0;
}

/* The transform of an impulse is 1 everywhere. */
static gpuarr_status transform_impulse(gpuarr_context *ctx, int64_t length)
{
    static const float impulse[1024] = {1};
    float complex got[513];
    gpuarr *a = gpuarr_from_host(ctx, impulse, GPUARR_F32, 1, &length), *spectrum = gpuarr_rfft(a);
    const gpuarr_status status =
        gpuarr_to_host(spectrum, got, (size_t)(length / 2 + 1) * sizeof *got);
    gpuarr_free(a);
    gpuarr_free(spectrum);
    for (int k = 0; status == GPUARR_OK && k <= length / 2; k++)
        if (!(cabsf(got[k] - 1) < 8 * FLT_EPSILON))
            ck_abort_msg("element %d is wrong", k);
    return status;
}

/* A trim drops the plans and keeps the kernels, whose builds other suites fail. */
START_TEST(each_step_fails_cleanly)
{
    const int64_t length = cases[_i].length;
    /* A driver that understates this would have a failed launch tried with one more kernel. */
    pretend_device.largest_kernel_group = real_device.largest_group;
    test_watch_heap(cases[_i].fails_driver ? nothing_fails : countdown_strikes);
    test_driver.fault = cases[_i].fails_driver ? driver_fault : NULL;
    gpuarr_context *ctx = context_for_transforms(cases[_i].backend);
    assert_ok(transform_impulse(ctx, length));
    assert_ok(gpuarr_trim(ctx));
    const int blocks = test_heap_blocks(), holdings = test_driver.holdings;
    int failures = 0;
    for (int target = 0, has_struck = true; has_struck; target++) {
        countdown_start(target);
        const gpuarr_status status = transform_impulse(ctx, length);
        has_struck = countdown_stop();
        const gpuarr_status expected =
            cases[_i].fails_driver ? GPUARR_ERROR_DEVICE : GPUARR_ERROR_MEMORY;
        ck_assert_msg(status == GPUARR_OK || (has_struck && status == expected), "step %d: %s",
                      target, gpuarr_last_error());
        failures += status != GPUARR_OK;
        gpuarr_sync(ctx);
        assert_ok(transform_impulse(ctx, length));
        assert_ok(gpuarr_trim(ctx));
        ck_assert_int_eq(test_heap_blocks(), blocks);
        ck_assert_int_eq(test_driver.holdings, holdings);
    }
    ck_assert_int_gt(failures, 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fft with faults");
    tcase_add_loop_test(test_scoped_case(suite, "faults"), each_step_fails_cleanly, 0,
                        COUNT_OF(cases));
    return suite;
}
