/* Settings, as lines of NAME=VALUE. One that is refused changes nothing, and the rest stay in their
 * ranges. Nothing is computed, so no folder that a setting names is opened. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

typedef struct state {
    gpuarr_policy policy;
    gpuarr_precision precision;
    int threads;
    double scale;
} state;

void fuzz_prepare(void)
{
    static const char *const seeds[] = {
        "policy= Adaptive\nGPUARR_THREADS=auto\nthreads='1,000'",
        "threshold=matmul=65_536, reduce=1e6;never;sort=inf,2Ki",
        "threshold_scale=0.5\ncalibrate=off\nzero_copy=YES",
        "memory_limit=512 MiB\ncache_limit=1.5GB\nkernel_limit=1 024",
        "cache_dir=~/kernels\ndevice=gpu, 0,\"some name\"",
        "matmul=portable\nprecision=tf32\nkernel_shape=cpu\nisa=baseline",
    };
    fuzz_seed_texts(COUNT_OF(seeds), seeds);
}

static state state_of(gpuarr_context *ctx)
{
    return (state){gpuarr_get_policy(ctx), gpuarr_get_precision(ctx), gpuarr_get_threads(ctx),
                   gpuarr_get_threshold_scale(ctx)};
}

static void configure(gpuarr_context *ctx, const char *name, const char *value)
{
    const state before = state_of(ctx);
    const gpuarr_status status = gpuarr_configure(ctx, name, value);
    const state after = state_of(ctx);
    REQUIRE(after.threads >= 1 && after.threads <= 1024);
    REQUIRE(after.scale >= 1e-6 && after.scale <= 1e6);
    if (status == GPUARR_OK)
        return;
    REQUIRE(fuzz_require_error("") == GPUARR_ERROR_SETTING);
    REQUIRE(after.policy == before.policy && after.precision == before.precision &&
            after.threads == before.threads && after.scale == before.scale);
}

void fuzz_one(const char *input, size_t size)
{
    gpuarr_context *ctx = gpuarr_context_new();
    char *lines = strndup(input, size);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        /* A block of its own lets the sanitizer see a read past either end. */
        const char *name = strsep(&line, "=");
        char *value = strdup(line ? line : "");
        configure(ctx, name, value);
        free(value);
    }
    free(lines);
    gpuarr_context_free(ctx);
}
