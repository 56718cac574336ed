/* The public functions that report and bound memory. */
#include <inttypes.h>

#include "base/error.h"
#include "runtime/devices.h"
#include "runtime/doubt.h"

static gpuarr_pool_usage usage_of(const gpuarr_device *device)
{
    if (!device)
        return (gpuarr_pool_usage){.used = -1, .idle = -1, .peak = -1};
    gpuarr_lock(device->ctx);
    const gpuarr_pool_usage usage =
        device->backend ? gpuarr_pool_usage_of(&device->backend->pool) : (gpuarr_pool_usage){0};
    gpuarr_unlock(device->ctx);
    return usage;
}

int64_t gpuarr_device_memory_used(const gpuarr_device *device)
{
    return usage_of(device).used;
}

int64_t gpuarr_device_memory_pooled(const gpuarr_device *device)
{
    return usage_of(device).idle;
}

int64_t gpuarr_device_memory_peak(const gpuarr_device *device)
{
    return usage_of(device).peak;
}

int64_t gpuarr_device_memory_limit(const gpuarr_device *device)
{
    if (!device)
        return -1;
    gpuarr_lock(device->ctx);
    const int64_t limit = gpuarr_limit_of(device);
    gpuarr_unlock(device->ctx);
    return limit;
}

gpuarr_status gpuarr_device_set_memory_limit(gpuarr_device *device, int64_t bytes)
{
    if (!device)
        return gpuarr_pass_error("device_set_memory_limit");
    if (!device->hardware)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "device_set_memory_limit: the host has no limit");
    if (bytes < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "device_set_memory_limit: %" PRId64 " bytes is negative", bytes);
    gpuarr_lock(device->ctx);
    gpuarr_device_limit_memory(device, bytes);
    gpuarr_unlock(device->ctx);
    return GPUARR_OK;
}

static void trim(const gpuarr_device *device)
{
    if (!device->backend)
        return;
    gpuarr_trim_ledger(device->ctx, device->backend);
    device->backend->ops->trim(device->backend);
}

gpuarr_status gpuarr_device_trim(gpuarr_device *device)
{
    if (!device)
        return gpuarr_pass_error("device_trim");
    gpuarr_lock(device->ctx);
    trim(device);
    gpuarr_unlock(device->ctx);
    return GPUARR_OK;
}

gpuarr_status gpuarr_trim(gpuarr_context *ctx)
{
    if (!ctx)
        return gpuarr_pass_error("trim");
    gpuarr_lock(ctx);
    trim(&ctx->host);
    for (int i = 0; i < ctx->device_count; i++)
        trim(&ctx->devices[i]);
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}
