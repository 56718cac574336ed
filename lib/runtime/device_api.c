/* The functions of gpuarr/device.h. */
#include <inttypes.h>

#include "base/error.h"
#include "runtime/calibration.h"
#include "runtime/devices.h"

int gpuarr_device_count(gpuarr_context *ctx)
{
    if (!ctx) {
        gpuarr_pass_error("device_count");
        return -1;
    }
    gpuarr_lock(ctx);
    int count = -1;
    if (gpuarr_choose_devices(ctx) == GPUARR_OK)
        count = gpuarr_shuns_opencl(ctx) ? 0 : ctx->device_count;
    gpuarr_unlock(ctx);
    return count;
}

gpuarr_device *gpuarr_device_at(gpuarr_context *ctx, int index)
{
    const int count = gpuarr_device_count(ctx);
    if (count < 0)
        return NULL;
    if (index < 0 || index >= count)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_DEVICE,
                                "device_at: there is no device %d: the count is %d", index, count);
    return &ctx->devices[index];
}

gpuarr_device *gpuarr_preferred_device(gpuarr_context *ctx)
{
    if (!ctx)
        return GPUARR_PASS_NULL("preferred_device");
    gpuarr_lock(ctx);
    gpuarr_device *device = gpuarr_first_device(ctx);
    gpuarr_unlock(ctx);
    if (!device)
        gpuarr_blame("preferred_device");
    return device;
}

gpuarr_device *gpuarr_host_device(gpuarr_context *ctx)
{
    if (!ctx)
        return GPUARR_PASS_NULL("host_device");
    gpuarr_lock(ctx);
    gpuarr_info_of(&ctx->host);
    gpuarr_unlock(ctx);
    return &ctx->host;
}

const char *gpuarr_device_name(const gpuarr_device *device)
{
    return device ? device->info->name : NULL;
}

const char *gpuarr_device_vendor(const gpuarr_device *device)
{
    return device ? device->info->vendor : NULL;
}

const char *gpuarr_device_platform(const gpuarr_device *device)
{
    return device ? device->info->platform : NULL;
}

const char *gpuarr_device_driver(const gpuarr_device *device)
{
    return device ? device->info->driver : NULL;
}

gpuarr_device_type gpuarr_device_type_of(const gpuarr_device *device)
{
    return device ? device->info->type : GPUARR_DEVICE_INVALID;
}

int64_t gpuarr_device_memory(const gpuarr_device *device)
{
    return device ? device->info->memory : -1;
}

int gpuarr_device_compute_units(const gpuarr_device *device)
{
    return device ? device->info->compute_units : -1;
}

bool gpuarr_device_has_doubles(const gpuarr_device *device)
{
    return device && device->info->doubles;
}

static gpuarr_status find_class(const char *operation, const gpuarr_device *device,
                                const char *name, bool may_be_all, gpuarr_class *op_class)
{
    if (!device)
        return gpuarr_pass_error(operation);
    if (!device->hardware)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "%s: the host has no thresholds: it takes what no device does",
                           operation);
    return gpuarr_class_from_name(operation, name, may_be_all, op_class);
}

gpuarr_status gpuarr_device_set_threshold(gpuarr_device *device, const char *op_class,
                                          int64_t lower, int64_t upper)
{
    gpuarr_class named = GPUARR_CLASS_ALL;
    GPUARR_TRY(find_class("device_set_threshold", device, op_class, true, &named));
    if (lower < 0 || lower > upper)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "device_set_threshold: expected 0 <= lower <= upper, not %" PRId64
                           " and %" PRId64,
                           lower, upper);
    gpuarr_context *ctx = device->ctx;
    gpuarr_lock(ctx);
    const gpuarr_status status = gpuarr_choose_devices(ctx);
    for (gpuarr_class i = 0; status == GPUARR_OK && i < GPUARR_CLASS_COUNT; i++) {
        if (named != i && named != GPUARR_CLASS_ALL)
            continue;
        device->has_threshold[i] = true;
        device->thresholds[i] = (gpuarr_threshold){lower, upper};
        if (ctx->chosen_count > 0 && ctx->chosen[0] == device)
            ctx->thresholds[i] = -1;
    }
    gpuarr_forget_gates(ctx);
    gpuarr_unlock(ctx);
    return status;
}

gpuarr_status gpuarr_device_get_threshold(const gpuarr_device *device, const char *op_class,
                                          int64_t *lower, int64_t *upper)
{
    gpuarr_class named = GPUARR_CLASS_ALL;
    GPUARR_TRY(find_class("device_get_threshold", device, op_class, false, &named));
    if (!lower || !upper)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "device_get_threshold: a place for the result is NULL");
    gpuarr_context *ctx = device->ctx;
    gpuarr_lock(ctx);
    const gpuarr_status status = gpuarr_choose_devices(ctx);
    gpuarr_load_models(ctx);
    const gpuarr_place place = {&ctx->devices[device - ctx->devices], &device->model,
                                ctx->chosen_count > 0 && ctx->chosen[0] == device};
    bool is_users = false;
    const gpuarr_threshold threshold = gpuarr_threshold_at(ctx, &place, named, &is_users);
    gpuarr_unlock(ctx);
    *lower = threshold.lower;
    *upper = threshold.upper;
    return status;
}
