/* Adding tests for a cross-section of the back ends, and reading their counters. */
#include "backends.h"

void add_for_host(TCase *group, const TTest *test)
{
    tcase_add_loop_test(group, test, TEST_HOST, test_full() ? TEST_BACKENDS : TEST_HOST + 1);
}

void add_for_host_and_gpu(TCase *group, const TTest *test)
{
    add_for_host(group, test);
    if (!test_full())
        tcase_add_loop_test(group, test, TEST_GPU_SHAPE, TEST_GPU_SHAPE + 1);
}

gpuarr_device *device_for(gpuarr_context *ctx, test_backend backend)
{
    return test_is_device(backend) ? gpuarr_preferred_device(ctx) : gpuarr_host_device(ctx);
}

void check_steady(const char *file, int line, const test_counters *before)
{
    static const char *const still[] = {"kernels_compiled", "cache_hits", "pool_misses",
                                        "host_pool_misses", "bytes_uploaded"};
    for (int i = 0; i < COUNT_OF(still); i++) {
        const long long growth = test_delta(before, still[i]);
        ck_assert_msg(growth == 0, "%s:%d: %s has grown by %lld", file, line, still[i], growth);
    }
}
