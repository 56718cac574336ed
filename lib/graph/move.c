/* Asking where an array is, and moving it. */
#include "base/error.h"
#include "graph/evaluate.h"
#include "graph/handle.h"
#include "runtime/devices.h"
#include "runtime/residence.h"

/* The newest copy is first in the chain. */
static gpuarr_device *holder_of(gpuarr_context *ctx, const gpuarr_storage *storage)
{
    for (const gpuarr_buffer *copy = storage->copies; copy; copy = copy->next)
        for (int i = 0; i < ctx->device_count; i++)
            if (ctx->devices[i].backend && copy->pool == &ctx->devices[i].backend->pool)
                return &ctx->devices[i];
    gpuarr_info_of(&ctx->host);
    return storage->copies ? &ctx->host : NULL;
}

gpuarr_device *gpuarr_device_of(const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL("device_of");
    const gpuarr_node *source = gpuarr_node_source(a->node);
    if (!source->ctx)
        return NULL;
    gpuarr_lock(source->ctx);
    gpuarr_device *device = holder_of(source->ctx, &source->storage);
    gpuarr_unlock(source->ctx);
    return device;
}

bool gpuarr_is_on(const gpuarr *a, const gpuarr_device *device)
{
    if (!a || !device || a->node->ctx != device->ctx)
        return false;
    gpuarr_lock(device->ctx);
    const bool is_there = device->backend &&
                          gpuarr_storage_on(&gpuarr_node_source(a->node)->storage, device->backend);
    gpuarr_unlock(device->ctx);
    return is_there;
}

static gpuarr_status bring(gpuarr_storage *storage, gpuarr_device *device)
{
    if (device->hardware && !gpuarr_storage_on(storage, device->backend)) {
        storage->is_in_use = true;
        gpuarr_make_room(device, storage->bytes);
        storage->is_in_use = false;
    }
    return gpuarr_storage_fetch(device->ctx, storage, device->backend) ? GPUARR_OK
                                                                       : gpuarr_failure();
}

/* It is brought first so that a failure loses nothing, and again in case its copy was an alias of
 * one that has gone. */
static gpuarr_status move(gpuarr_storage *storage, gpuarr_device *device)
{
    gpuarr_context *ctx = device->ctx;
    GPUARR_TRY(gpuarr_device_start(device));
    GPUARR_TRY(bring(storage, device));
    for (int i = 0; i < ctx->device_count; i++)
        if (&ctx->devices[i] != device && ctx->devices[i].backend)
            GPUARR_TRY(gpuarr_withdraw(&ctx->devices[i], storage));
    storage->lost = 0;
    return bring(storage, device);
}

gpuarr_status gpuarr_move(const gpuarr *a, gpuarr_device *device)
{
    if (!a || !device)
        return gpuarr_pass_error("move");
    gpuarr_node *source = gpuarr_node_source(a->node);
    if (source->ctx && source->ctx != device->ctx)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "move: the device belongs to another context");
    if (!source->ctx || source->size == 0)
        return GPUARR_OK;
    if (gpuarr_evaluate(1, &source) != GPUARR_OK)
        return gpuarr_blame("move");
    gpuarr_lock(device->ctx);
    const gpuarr_status status = move(&source->storage, device);
    gpuarr_unlock(device->ctx);
    return status == GPUARR_OK ? GPUARR_OK : gpuarr_blame("move");
}
