/* Moving bytes to where they are needed. From one device to another they go by way of the host. */
#include "runtime/storage.h"

#include <inttypes.h>

#include "base/log.h"

gpuarr_status gpuarr_storage_read(gpuarr_context *ctx, const gpuarr_storage *storage, size_t offset,
                                  void *data, size_t bytes)
{
    gpuarr_backend *host = ctx->host.backend;
    const gpuarr_buffer *near = gpuarr_storage_on(storage, host);
    if (near)
        return host->ops->read(host, near->memory, offset, data, bytes);

    const gpuarr_buffer *far = storage->copies;
    gpuarr_backend *device = far->pool->owner;
    if (gpuarr_cl_is_forked())
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                           "an array is only on %s, which cannot be used after a fork",
                           far->pool->name);
    GPUARR_DEBUG("downloading %zu bytes from %s", bytes, far->pool->name);
    GPUARR_TRY(device->ops->read(device, far->memory, offset, data, bytes));
    ctx->services.counters.bytes_downloaded += (int64_t)bytes;
    return GPUARR_OK;
}

static gpuarr_status upload(gpuarr_context *ctx, const gpuarr_storage *storage, gpuarr_buffer *copy)
{
    gpuarr_backend *device = copy->pool->owner;
    const void *data = gpuarr_storage_on(storage, ctx->host.backend)->memory;
    GPUARR_DEBUG("uploading %" PRId64 " bytes to %s", storage->bytes, copy->pool->name);
    GPUARR_TRY(device->ops->write(device, copy->memory, data, (size_t)storage->bytes));
    ctx->services.counters.bytes_uploaded += storage->bytes;
    return GPUARR_OK;
}

/* For a device, there must be a copy on the host. */
static gpuarr_buffer *copy_on(gpuarr_context *ctx, gpuarr_storage *storage, gpuarr_backend *backend)
{
    gpuarr_buffer *copy = gpuarr_storage_on(storage, backend);
    if (copy)
        return copy;
    copy = gpuarr_pool_take(&backend->pool, storage->bytes);
    if (!copy)
        return NULL;
    const gpuarr_status status =
        backend == ctx->host.backend
            ? gpuarr_storage_read(ctx, storage, 0, copy->memory, (size_t)storage->bytes)
            : upload(ctx, storage, copy);
    if (status != GPUARR_OK) {
        gpuarr_pool_give(copy);
        return NULL;
    }
    copy->next = storage->copies;
    storage->copies = copy;
    return copy;
}

gpuarr_buffer *gpuarr_storage_fetch(gpuarr_context *ctx, gpuarr_storage *storage,
                                    gpuarr_backend *backend)
{
    gpuarr_buffer *copy = gpuarr_storage_on(storage, backend);
    if (!copy && copy_on(ctx, storage, ctx->host.backend))
        copy = copy_on(ctx, storage, backend);
    return copy;
}
