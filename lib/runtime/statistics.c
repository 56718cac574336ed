/* Reading the statistics that the executor keeps for each device and class. */
#include <string.h>

#include "base/error.h"
#include "runtime/residence.h"

const char *gpuarr_class_name(int index)
{
    return index >= 0 && index < GPUARR_CLASS_COUNT ? gpuarr_class_names[index].name : NULL;
}

static gpuarr_statistics sum_of(const gpuarr_device *device, gpuarr_class named)
{
    gpuarr_statistics sum = {0};
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++) {
        if (named != i && named != GPUARR_CLASS_ALL)
            continue;
        sum.calls += device->statistics[i].calls;
        sum.bytes_moved += device->statistics[i].bytes_moved;
        sum.fallbacks += device->statistics[i].fallbacks;
        sum.seconds += device->statistics[i].seconds;
    }
    return sum;
}

gpuarr_status gpuarr_device_get_statistic(const gpuarr_device *device, const char *op_class,
                                          gpuarr_statistic statistic, double *value)
{
    if (!device)
        return gpuarr_pass_error("device_get_statistic");
    gpuarr_class named = GPUARR_CLASS_ALL;
    GPUARR_TRY(gpuarr_class_from_name("device_get_statistic", op_class, true, &named));
    if ((unsigned)statistic > GPUARR_STATISTIC_FALLBACKS)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "device_get_statistic: %d is not a statistic",
                           (int)statistic);
    if (!value)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "device_get_statistic: the place for the result is NULL");

    gpuarr_context *ctx = device->ctx;
    gpuarr_lock(ctx);
    /* A device's times are added up when it is waited for. */
    const gpuarr_status status =
        statistic == GPUARR_STATISTIC_SECONDS ? gpuarr_catch_up(device) : GPUARR_OK;
    const gpuarr_statistics here = sum_of(device, named);
    int64_t calls = sum_of(&ctx->host, named).calls;
    for (int i = 0; i < ctx->device_count; i++)
        calls += sum_of(&ctx->devices[i], named).calls;
    gpuarr_unlock(ctx);
    if (status != GPUARR_OK)
        return gpuarr_blame("device_get_statistic");

    const double values[] = {
        [GPUARR_STATISTIC_CALLS] = (double)here.calls,
        [GPUARR_STATISTIC_SHARE] = calls > 0 ? (double)here.calls / (double)calls : 0,
        [GPUARR_STATISTIC_SECONDS] = here.seconds,
        [GPUARR_STATISTIC_BYTES_MOVED] = (double)here.bytes_moved,
        [GPUARR_STATISTIC_FALLBACKS] = (double)here.fallbacks,
    };
    *value = values[statistic];
    return GPUARR_OK;
}

gpuarr_status gpuarr_reset_statistics(gpuarr_context *ctx)
{
    if (!ctx)
        return gpuarr_pass_error("reset_statistics");
    gpuarr_status status = GPUARR_OK;
    gpuarr_lock(ctx);
    memset(ctx->host.statistics, 0, sizeof ctx->host.statistics);
    for (int i = 0; i < ctx->device_count; i++) {
        if (ctx->services.is_timing && gpuarr_catch_up(&ctx->devices[i]) != GPUARR_OK)
            status = gpuarr_blame("reset_statistics");
        memset(ctx->devices[i].statistics, 0, sizeof ctx->devices[i].statistics);
    }
    gpuarr_unlock(ctx);
    return status;
}

gpuarr_status gpuarr_set_timing(gpuarr_context *ctx, bool on)
{
    if (!ctx)
        return gpuarr_pass_error("set_timing");
    gpuarr_lock(ctx);
    ctx->services.is_timing = on;
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}
