/* The functions of gpuarr/dispatch.h that steer, ask and calibrate. */
#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/text.h"
#include "runtime/calibration.h"
#include "runtime/devices.h"
#include "runtime/dispatch.h"
#include "runtime/measure.h"
#include "runtime/request.h"

static gpuarr_status check_override(const char *operation, const gpuarr_device *device,
                                    double value)
{
    if (!device)
        return gpuarr_pass_error(operation);
    if (!device->hardware)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: expected an OpenCL device, not the host",
                           operation);
    if (!isfinite(value) || value < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: expected a positive number or 0, not %g",
                           operation, value);
    return GPUARR_OK;
}

gpuarr_status gpuarr_device_set_bandwidth(gpuarr_device *device, double bandwidth)
{
    GPUARR_TRY(check_override("device_set_bandwidth", device, bandwidth));
    gpuarr_lock(device->ctx);
    device->bandwidth = bandwidth;
    gpuarr_unlock(device->ctx);
    return GPUARR_OK;
}

gpuarr_status gpuarr_device_set_speedup(gpuarr_device *device, const char *op_class, double speedup)
{
    gpuarr_class named = GPUARR_CLASS_ALL;
    GPUARR_TRY(check_override("device_set_speedup", device, speedup));
    GPUARR_TRY(gpuarr_class_from_name("device_set_speedup", op_class, true, &named));
    gpuarr_lock(device->ctx);
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++)
        if (named == i || named == GPUARR_CLASS_ALL)
            device->speedups[i] = speedup;
    gpuarr_unlock(device->ctx);
    return GPUARR_OK;
}

gpuarr_status gpuarr_set_policy_callback(gpuarr_context *ctx, gpuarr_policy_callback callback,
                                         void *user)
{
    if (!ctx)
        return gpuarr_pass_error("set_policy_callback");
    if (!callback)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_policy_callback: the callback is NULL");
    gpuarr_lock(ctx);
    ctx->policy = GPUARR_POLICY_CALLBACK;
    ctx->policy_callback = callback;
    ctx->policy_user = user;
    gpuarr_forget_gates(ctx);
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}

static gpuarr_status imagine(const char *operation, gpuarr_request *request,
                             const gpuarr_device *device, const char *op_class, int64_t size)
{
    gpuarr_class named = GPUARR_CLASS_ALL;
    if (!device)
        return gpuarr_pass_error(operation);
    GPUARR_TRY(gpuarr_class_from_name(operation, op_class, false, &named));
    if (size < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the size %" PRId64 " is negative", operation,
                           size);
    gpuarr_request_typical(request, device, named, size);
    return GPUARR_OK;
}

gpuarr_device *gpuarr_would_run_on(gpuarr_device *inputs_on, const char *op_class, int64_t size)
{
    gpuarr_request request;
    if (imagine("would_run_on", &request, inputs_on, op_class, size) != GPUARR_OK)
        return NULL;
    gpuarr_lock(request.ctx);
    gpuarr_device *device = gpuarr_dispatch_imagined(&request, gpuarr_force_for(request.ctx));
    if (device)
        gpuarr_info_of(device);
    else
        gpuarr_blame("would_run_on");
    gpuarr_unlock(request.ctx);
    return device;
}

double gpuarr_predict_work(gpuarr_device *device, const char *op_class, int64_t size)
{
    gpuarr_request request;
    if (imagine("predict_work", &request, device, op_class, size) != GPUARR_OK)
        return -1;
    gpuarr_lock(request.ctx);
    gpuarr_load_models(request.ctx);
    const double seconds = gpuarr_predict(&request, device, &device->model, 1).run;
    gpuarr_unlock(request.ctx);
    return seconds;
}

static gpuarr_status check_copy(const gpuarr_device *from, const gpuarr_device *to, int64_t bytes)
{
    if (!from || !to)
        return gpuarr_pass_error("predict_copy");
    if (from->ctx != to->ctx)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "predict_copy: the devices belong to different contexts");
    if (bytes < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "predict_copy: %" PRId64 " bytes is negative",
                           bytes);
    return GPUARR_OK;
}

double gpuarr_predict_copy(gpuarr_device *from, gpuarr_device *to, int64_t bytes)
{
    if (check_copy(from, to, bytes) != GPUARR_OK)
        return -1;
    gpuarr_lock(from->ctx);
    gpuarr_load_models(from->ctx);
    const double seconds = gpuarr_copy_seconds(from, to, (double)bytes);
    gpuarr_unlock(from->ctx);
    return seconds;
}

static gpuarr_status calibrate(gpuarr_context *ctx, gpuarr_progress_callback progress, void *user)
{
    if (!ctx)
        return gpuarr_pass_error("calibrate");
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_lock(ctx);
    const gpuarr_status status = gpuarr_measure(ctx, progress, user);
    gpuarr_unlock(ctx);
    if (status != GPUARR_OK)
        return gpuarr_blame("calibrate");
    gpuarr_restore_error(&before);
    return GPUARR_OK;
}

gpuarr_status gpuarr_calibrate(gpuarr_context *ctx)
{
    return calibrate(ctx, NULL, NULL);
}

gpuarr_status gpuarr_calibrate_with_progress(gpuarr_context *ctx, gpuarr_progress_callback progress,
                                             void *user)
{
    if (ctx && !progress)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "calibrate: the callback is NULL");
    return calibrate(ctx, progress, user);
}

gpuarr_status gpuarr_calibration_path(gpuarr_context *ctx, char *path, size_t room)
{
    if (!ctx)
        return gpuarr_pass_error("calibration_path");
    gpuarr_lock(ctx);
    gpuarr_status status = GPUARR_OK;
    if (ctx->calibration_path)
        status = gpuarr_give_path("calibration_path", ctx->calibration_path, path, room);
    else
        status = GPUARR_FAIL(GPUARR_ERROR_IO,
                             "calibration_path: there is no folder: set GPUARR_CACHE_DIR");
    gpuarr_unlock(ctx);
    return status;
}

bool gpuarr_device_is_calibrated(gpuarr_device *device)
{
    if (!device)
        return false;
    gpuarr_lock(device->ctx);
    gpuarr_load_models(device->ctx);
    const bool is_measured = device->model.is_measured;
    gpuarr_unlock(device->ctx);
    return is_measured;
}
