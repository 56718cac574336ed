/* Reading counters by name. */
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "runtime/context.h"

#define COUNTER(field)                           \
    {                                            \
#field, offsetof(gpuarr_counters, field) \
    }

static const struct {
    const char *name;
    size_t offset;
} counters[] = {
    COUNTER(kernels_compiled), COUNTER(cache_hits),
    COUNTER(clblast_calls),    COUNTER(clblast_first_calls),
    COUNTER(device_launches),  COUNTER(host_launches),
    COUNTER(bytes_uploaded),   COUNTER(bytes_downloaded),
    COUNTER(pool_hits),        COUNTER(pool_misses),
    COUNTER(host_pool_hits),   COUNTER(host_pool_misses),
    COUNTER(spills),           COUNTER(fallbacks),
    COUNTER(devices_started),  COUNTER(bytes_staged),
    COUNTER(updates_in_place), COUNTER(streamed_chunks),
};

/* The pools keep their own. */
static gpuarr_counters read_all(gpuarr_context *ctx)
{
    gpuarr_lock(ctx);
    gpuarr_counters all = ctx->services.counters;
    const gpuarr_pool_usage host = gpuarr_pool_usage_of(&ctx->host.backend->pool);
    all.host_pool_hits = host.hits;
    all.host_pool_misses = host.misses;
    for (int i = 0; i < ctx->device_count; i++) {
        if (ctx->devices[i].backend) {
            const gpuarr_pool_usage usage = gpuarr_pool_usage_of(&ctx->devices[i].backend->pool);
            all.pool_hits += usage.hits;
            all.pool_misses += usage.misses;
        }
    }
    gpuarr_unlock(ctx);
    return all;
}

int64_t gpuarr_counter(gpuarr_context *ctx, const char *name)
{
    if (!ctx) {
        gpuarr_pass_error("counter");
        return -1;
    }
    for (int i = 0; name && i < GPUARR_COUNT_OF(counters); i++) {
        if (strcmp(name, counters[i].name) == 0) {
            const gpuarr_counters all = read_all(ctx);
            int64_t value = 0;
            memcpy(&value, (const char *)&all + counters[i].offset, sizeof value);
            return value;
        }
    }
    gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "counter: there is none named \"%s\"",
                     name ? name : "(null)");
    return -1;
}

const char *gpuarr_counter_name(int index)
{
    return index >= 0 && index < GPUARR_COUNT_OF(counters) ? counters[index].name : NULL;
}
