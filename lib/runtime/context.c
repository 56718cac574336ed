/* Making and freeing contexts, and waiting for them. */
#include "runtime/context.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/system.h"
#include "host/host.h"
#include "runtime/doubt.h"
#include "runtime/residence.h"
#include "runtime/settings.h"

_Thread_local gpuarr_force gpuarr_forced = {.policy = GPUARR_POLICY_INVALID};

static gpuarr_context *_Atomic default_context;

static void close_device(gpuarr_device *device)
{
    if (device->backend)
        device->backend->ops->close(device->backend);
    free(device->estimates);
}

static void destroy(gpuarr_context *ctx)
{
    gpuarr_fork_guard_remove(&ctx->fork_guard);
    gpuarr_forget_doubts(ctx);
    for (int i = 0; i < ctx->device_count; i++)
        close_device(&ctx->devices[i]);
    close_device(&ctx->host);
    gpuarr_cl_disown(ctx->adopted);
    gpuarr_workers_free(ctx->services.workers);
    pthread_mutex_destroy(&ctx->services.pool_lock);
    pthread_mutex_destroy(&ctx->residence_lock);
    pthread_mutex_destroy(&ctx->lock);
    free(ctx->services.tuning.cache_dir);
    free(ctx->calibration_path);
    free(ctx->stored.items);
    free(ctx->device_list);
    free(ctx->chosen);
    free(ctx->devices);
    free(ctx);
}

void gpuarr_context_release(gpuarr_context *ctx)
{
    if (atomic_fetch_sub_explicit(&ctx->references, 1, memory_order_acq_rel) == 1)
        destroy(ctx);
}

gpuarr_context *gpuarr_context_new(void)
{
    if (gpuarr_log_read_environment() != GPUARR_OK || gpuarr_trace_read_environment() != GPUARR_OK)
        return NULL;
    gpuarr_context *ctx = gpuarr_calloc(1, sizeof *ctx);
    if (!ctx)
        return (gpuarr_blame("context_new"), NULL);
    ctx->references = 1;
    pthread_mutex_init(&ctx->lock, NULL);
    pthread_mutex_init(&ctx->residence_lock, NULL);
    pthread_mutex_init(&ctx->services.pool_lock, NULL);
    ctx->fork_guard =
        (gpuarr_fork_guard){.locks = {&ctx->lock, &ctx->residence_lock, &ctx->services.pool_lock}};
    ctx->force.policy = GPUARR_POLICY_INVALID;
    gpuarr_fork_guard_add(&ctx->fork_guard);
    ctx->clock = gpuarr_system_seconds;
    ctx->host.ctx = ctx;
    ctx->host.backend = gpuarr_host_open(&ctx->services);
    if (ctx->host.backend && gpuarr_read_environment(ctx) == GPUARR_OK)
        return ctx;
    destroy(ctx);
    return NULL;
}

gpuarr_context *gpuarr_default_context(void)
{
    gpuarr_context *ctx = default_context;
    if (ctx)
        return ctx;
    gpuarr_context *made = gpuarr_context_new();
    if (!made || atomic_compare_exchange_strong(&default_context, &ctx, made))
        return made;
    destroy(made);
    return ctx;
}

void gpuarr_context_free(gpuarr_context *ctx)
{
    if (ctx && ctx != default_context)
        gpuarr_context_release(ctx);
}

gpuarr_status gpuarr_sync(gpuarr_context *ctx)
{
    if (!ctx)
        return gpuarr_pass_error("sync");
    gpuarr_status status = GPUARR_OK;
    gpuarr_lock(ctx);
    for (int i = 0; i < ctx->device_count; i++)
        if (gpuarr_catch_up(&ctx->devices[i]) != GPUARR_OK)
            status = gpuarr_blame("sync");
    if (status == GPUARR_OK && gpuarr_report_doubts(ctx) != GPUARR_OK)
        status = gpuarr_blame("sync");
    gpuarr_unlock(ctx);
    return status;
}
