/* Moving bytes to where they are needed. From one device to another they go by way of the host. A
 * device that shares the host's memory is given an alias in the place of a copy. */
#include "runtime/storage.h"

#include "base/log.h"
#include "runtime/doubt.h"
#include "runtime/residence.h"

gpuarr_status gpuarr_upload(gpuarr_backend *device, void *memory, const void *data, size_t bytes)
{
    GPUARR_DEBUG("uploading %zu bytes to %s", bytes, device->pool.name);
    GPUARR_TRY(device->ops->write(device, memory, data, bytes));
    device->services->counters.bytes_uploaded += (int64_t)bytes;
    return GPUARR_OK;
}

gpuarr_status gpuarr_download(gpuarr_backend *device, void *memory, size_t offset, void *data,
                              size_t bytes)
{
    if (gpuarr_cl_is_forked())
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                           "an array is only on %s, which cannot be used after a fork",
                           device->pool.name);
    GPUARR_DEBUG("downloading %zu bytes from %s", bytes, device->pool.name);
    GPUARR_TRY(device->ops->read(device, memory, offset, data, bytes));
    device->services->counters.bytes_downloaded += (int64_t)bytes;
    device->confirmed = device->launches;
    return GPUARR_OK;
}

static gpuarr_status explain_absence(const gpuarr_storage *storage)
{
    return GPUARR_FAIL(storage->absence == gpuarr_absence_lost ? GPUARR_ERROR_DEVICE
                                                               : GPUARR_ERROR_ARGUMENT,
                       "an array %s", storage->absence);
}

static gpuarr_status copy_out(gpuarr_context *ctx, const gpuarr_storage *storage, size_t offset,
                              void *data, size_t bytes)
{
    if (storage->absence)
        return explain_absence(storage);
    gpuarr_backend *host = ctx->host.backend;
    const gpuarr_buffer *near = gpuarr_storage_on(storage, host);
    if (near)
        return host->ops->read(host, near->memory, offset, data, bytes);

    gpuarr_backend *device = gpuarr_backend_of(storage->copies);
    const gpuarr_status status =
        gpuarr_download(device, storage->copies->memory, offset, data, bytes);
    if (status != GPUARR_OK)
        gpuarr_check_after_failure(ctx, device);
    return status;
}

gpuarr_status gpuarr_storage_read(gpuarr_context *ctx, const gpuarr_storage *storage, size_t offset,
                                  void *data, size_t bytes)
{
    GPUARR_TRY(gpuarr_vouch_for(ctx, storage));
    return copy_out(ctx, storage, offset, data, bytes);
}

void gpuarr_storage_add(gpuarr_context *ctx, gpuarr_storage *storage, gpuarr_buffer *copy)
{
    copy->next = storage->copies;
    storage->copies = copy;
    if (copy->pool != &ctx->host.backend->pool)
        gpuarr_residence_touch(ctx, storage);
}

/* If there can be no alias, for whatever reason, there is a copy. */
static gpuarr_buffer *bring_home(gpuarr_context *ctx, const gpuarr_storage *storage)
{
    gpuarr_pool *pool = &ctx->host.backend->pool;
    gpuarr_backend *device = gpuarr_backend_of(storage->copies);
    gpuarr_buffer *copy =
        device->ops->expose(device, storage->copies->memory, (size_t)storage->bytes);
    if (copy) {
        device->confirmed = device->launches;
        copy->pool = pool;
        return copy;
    }
    copy = gpuarr_pool_take(pool, storage->bytes);
    if (!copy || copy_out(ctx, storage, 0, copy->memory, (size_t)storage->bytes) == GPUARR_OK)
        return copy;
    gpuarr_pool_give(copy);
    return NULL;
}

static gpuarr_buffer *send(gpuarr_backend *device, const gpuarr_buffer *home, int64_t bytes)
{
    gpuarr_buffer *copy = device->ops->share(device, home->memory, (size_t)bytes);
    if (copy)
        return copy;
    copy = gpuarr_pool_take(&device->pool, bytes);
    if (!copy || gpuarr_upload(device, copy->memory, home->memory, (size_t)bytes) == GPUARR_OK)
        return copy;
    gpuarr_pool_give(copy);
    return NULL;
}

gpuarr_buffer *gpuarr_storage_fetch(gpuarr_context *ctx, gpuarr_storage *storage,
                                    gpuarr_backend *backend)
{
    if (storage->absence)
        return (explain_absence(storage), NULL);
    gpuarr_backend *host = ctx->host.backend;
    gpuarr_buffer *copy = gpuarr_storage_on(storage, backend);
    if (copy && backend != host)
        gpuarr_residence_touch(ctx, storage);
    if (copy)
        return copy;

    gpuarr_buffer *home = gpuarr_storage_on(storage, host);
    if (!home && (home = bring_home(ctx, storage)))
        gpuarr_storage_add(ctx, storage, home);
    if (!home || backend == host)
        return home;
    copy = send(backend, home, storage->bytes);
    if (copy)
        gpuarr_storage_add(ctx, storage, copy);
    return copy;
}

gpuarr_buffer *gpuarr_storage_surrender(gpuarr_context *ctx, gpuarr_storage *storage,
                                        const gpuarr_backend *backend)
{
    gpuarr_buffer **link = &storage->copies;
    while ((*link)->pool != &backend->pool)
        link = &(*link)->next;
    gpuarr_buffer *copy = *link;
    *link = copy->next;
    copy->next = NULL;
    gpuarr_storage_release(ctx, storage);
    storage->absence = gpuarr_absence_lost;
    return copy;
}

void gpuarr_storage_move(gpuarr_context *ctx, gpuarr_storage *to, gpuarr_storage *from)
{
    to->copies = from->copies;
    to->absence = from->absence;
    to->lost = from->lost;
    to->doubt = from->doubt;
    from->copies = NULL;
    from->doubt = NULL;
    if (from->is_resident)
        gpuarr_residence_touch(ctx, to);
    gpuarr_storage_release(ctx, from);
}

void gpuarr_storage_release(gpuarr_context *ctx, gpuarr_storage *storage)
{
    if (atomic_load_explicit(&storage->is_resident, memory_order_acquire))
        gpuarr_residence_leave(ctx, storage);
    gpuarr_pool_give_all(storage->copies);
    storage->copies = NULL;
    if (storage->doubt)
        gpuarr_doubt_release(storage->doubt);
    storage->doubt = NULL;
}
