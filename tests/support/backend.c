/* Contexts that are tied to one back end, and the counters that prove where work ran. */
#include "support.h"

#include <string.h>

#include "driver.h"

static const struct {
    const char *name, *policy, *setting, *value;
} backends[TEST_BACKENDS] = {
    [TEST_HOST_BASELINE] = {"host (baseline)", "host", "isa", "baseline"},
    [TEST_HOST_AVX2] = {"host (AVX2)", "host", "isa", "avx2"},
    [TEST_HOST] = {"host", "host", "isa", "auto"},
    [TEST_CPU_SHAPE] = {"device (CPU shape)", "device", "kernel_shape", "cpu"},
    [TEST_GPU_SHAPE] = {"device (GPU shape)", "device", "kernel_shape", "gpu"},
};

gpuarr_context *test_caching_context(test_backend backend)
{
    if (test_is_device(backend))
        test_sample_device();
    else if (backend != TEST_HOST)
        test_sample_host();
    gpuarr_context *ctx = gpuarr_context_new();
    if (test_is_device(backend))
        test_skip_at_doubles();
    assert_ok(gpuarr_configure(ctx, "policy", backends[backend].policy));
    assert_ok(gpuarr_configure(ctx, backends[backend].setting, backends[backend].value));
    if (backend == TEST_CPU_SHAPE && real_device.is_llvmpipe)
        assert_ok(gpuarr_configure(ctx, "kernel_shape", "gpu"));
    assert_ok(gpuarr_set_zero_copy(ctx, false));
    return ctx;
}

gpuarr_context *test_context(test_backend backend)
{
    gpuarr_context *ctx = test_caching_context(backend);
    assert_ok(gpuarr_set_cache_limit(ctx, 0));
    return ctx;
}

const char *test_backend_name(test_backend backend)
{
    return backends[backend].name;
}

bool test_is_device(test_backend backend)
{
    return backend >= TEST_CPU_SHAPE;
}

test_counters test_counters_of(gpuarr_context *ctx)
{
    test_counters counters = {.ctx = ctx};
    for (int i = 0; i < COUNT_OF(counters.values) && gpuarr_counter_name(i); i++)
        counters.values[i] = gpuarr_counter(ctx, gpuarr_counter_name(i));
    return counters;
}

int64_t test_delta(const test_counters *before, const char *name)
{
    for (int i = 0; i < COUNT_OF(before->values) && gpuarr_counter_name(i); i++)
        if (strcmp(gpuarr_counter_name(i), name) == 0)
            return gpuarr_counter(before->ctx, name) - before->values[i];
    ck_abort_msg("there is no counter \"%s\"", name);
    return -1;
}

int64_t test_launches(const test_counters *before)
{
    return test_delta(before, "host_launches") + test_delta(before, "device_launches");
}

void test_assert_ran_on(const test_counters *before, test_backend backend)
{
    const long long device = test_delta(before, "device_launches");
    const long long host = test_delta(before, "host_launches");
    ck_assert_msg(test_is_device(backend) ? device > 0 && host == 0 : host > 0 && device == 0,
                  "work for the %s took %lld device and %lld host launches",
                  test_backend_name(backend), device, host);
}
