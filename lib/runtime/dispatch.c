/* Policy `auto` gives work to the first device, in order of preference, whose threshold it reaches.
 */
#include "runtime/dispatch.h"

#include "base/log.h"
#include "runtime/devices.h"
#include "runtime/execute.h"

/* The share of the inputs' bytes that are on a device already. Without inputs nothing has to be
 * copied, but a device that has not started is still far away. */
static double resident_share(const gpuarr_device *device, const gpuarr_work *work)
{
    if (!device->backend)
        return 0;
    double all = 0;
    double there = 0;
    for (int i = 0; i < work->input_count; i++) {
        const double bytes = work->inputs[i] ? (double)work->inputs[i]->bytes : 0;
        all += bytes;
        there += work->inputs[i] && gpuarr_storage_on(work->inputs[i], device->backend) ? bytes : 0;
    }
    return all > 0 ? there / all : 1;
}

static bool is_worth_it(const gpuarr_device *device, const gpuarr_work *work)
{
    const gpuarr_threshold threshold = gpuarr_threshold_of(device, work->op_class);
    if (work->size < threshold.lower || threshold.lower == GPUARR_NEVER)
        return false;
    return work->size >= threshold.upper ||
           (double)(work->size - threshold.lower) >=
               (1 - resident_share(device, work)) * (double)(threshold.upper - threshold.lower);
}

/* Loading the drivers takes longer than most small programs run. Until then no input can be on a
 * device, so the upper thresholds apply. */
static bool could_be_worth_it(const gpuarr_context *ctx, const gpuarr_work *work)
{
    const int64_t chosen = ctx->thresholds[work->op_class];
    return ctx->devices ||
           work->size >= (chosen >= 0
                              ? chosen
                              : gpuarr_default_threshold(GPUARR_DEVICE_GPU, work->op_class).upper);
}

/* Returns whether the work is settled: done, or refused for a fault in the user's own source. Any
 * other failure is not the user's to see, if the host then does the work. */
static bool try_devices(gpuarr_context *ctx, const gpuarr_work *work, gpuarr_status *status)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    bool wanted = gpuarr_choose_devices(ctx) != GPUARR_OK;
    for (int i = 0; i < ctx->chosen_count; i++) {
        gpuarr_device *device = ctx->chosen[i];
        if (!is_worth_it(device, work))
            continue;
        wanted = true;
        if (device->would_not_start)
            continue;
        *status = gpuarr_execute(device, work);
        if (*status == GPUARR_OK)
            gpuarr_restore_error(&before);
        if (*status == GPUARR_OK || *status == GPUARR_ERROR_BUILD)
            return true;
        gpuarr_write_log(GPUARR_LOG_WARNING, "%s falls back: %s",
                         gpuarr_class_names[work->op_class].name, gpuarr_last_error());
    }
    ctx->services.counters.fallbacks += wanted;
    gpuarr_restore_error(&before);
    return false;
}

gpuarr_status gpuarr_dispatch(gpuarr_context *ctx, const gpuarr_work *work)
{
    const gpuarr_policy policy =
        ctx->force.policy != GPUARR_POLICY_INVALID ? ctx->force.policy : ctx->policy;
    if (policy == GPUARR_POLICY_DEVICE || (policy != GPUARR_POLICY_HOST && work->needs_device)) {
        gpuarr_device *device = ctx->force.device ? ctx->force.device : gpuarr_first_device(ctx);
        return device ? gpuarr_execute(device, work) : gpuarr_failure();
    }
    gpuarr_status status = GPUARR_OK;
    if (policy == GPUARR_POLICY_AUTO && could_be_worth_it(ctx, work) &&
        try_devices(ctx, work, &status))
        return status;
    return gpuarr_execute(&ctx->host, work);
}
