/* The list has a lock of its own, since any thread may free an array while another evaluates. It is
 * held for as long as a member's copies are being changed. */
#include "runtime/residence.h"

#include <inttypes.h>

#include "base/log.h"

const char gpuarr_absence_lost[] = "was lost when its device failed";

static void unlink_storage(gpuarr_context *ctx, const gpuarr_storage *storage)
{
    *(storage->newer ? &storage->newer->older : &ctx->newest) = storage->older;
    *(storage->older ? &storage->older->newer : &ctx->oldest) = storage->newer;
}

void gpuarr_residence_touch(gpuarr_context *ctx, gpuarr_storage *storage)
{
    pthread_mutex_lock(&ctx->residence_lock);
    if (atomic_load_explicit(&storage->is_resident, memory_order_relaxed))
        unlink_storage(ctx, storage);
    storage->newer = NULL;
    storage->older = ctx->newest;
    *(ctx->newest ? &ctx->newest->newer : &ctx->oldest) = storage;
    ctx->newest = storage;
    atomic_store_explicit(&storage->is_resident, true, memory_order_relaxed);
    pthread_mutex_unlock(&ctx->residence_lock);
}

static void leave(gpuarr_context *ctx, gpuarr_storage *storage)
{
    if (atomic_load_explicit(&storage->is_resident, memory_order_relaxed))
        unlink_storage(ctx, storage);
    atomic_store_explicit(&storage->is_resident, false, memory_order_release);
}

/* Drops the copy on `device`, or those on all devices for NULL, and every alias too, since one may
 * lean on another. `home` is a new copy on the host, or NULL. The storage may be freed as soon as
 * this has taken it off the list. */
static void evict(gpuarr_context *ctx, gpuarr_storage *storage, const gpuarr_backend *device,
                  gpuarr_buffer *home)
{
    bool is_resident = false;
    gpuarr_buffer **link = &storage->copies;
    while (*link) {
        gpuarr_buffer *copy = *link;
        const bool is_away = copy->pool != &ctx->host.backend->pool;
        if (copy->origin == GPUARR_ORIGIN_ALIAS ||
            (device ? copy->pool == &device->pool : is_away)) {
            *link = copy->next;
            gpuarr_pool_give(copy);
        } else {
            is_resident |= is_away;
            link = &copy->next;
        }
    }
    *link = home;
    if (!is_resident)
        leave(ctx, storage);
}

/* Memory on a device is at all times either on the list, where a spill finds it, or free. */
void gpuarr_residence_leave(gpuarr_context *ctx, gpuarr_storage *storage)
{
    pthread_mutex_lock(&ctx->residence_lock);
    evict(ctx, storage, NULL, NULL);
    pthread_mutex_unlock(&ctx->residence_lock);
}

static bool send_home(gpuarr_device *device, gpuarr_storage *storage, const gpuarr_buffer *copy)
{
    gpuarr_context *ctx = device->ctx;
    const gpuarr_buffer *near = gpuarr_storage_on(storage, ctx->host.backend);
    gpuarr_buffer *home = NULL;
    if (!near || near->origin == GPUARR_ORIGIN_ALIAS) {
        home = gpuarr_pool_take(&ctx->host.backend->pool, storage->bytes);
        if (!home || gpuarr_download(device->backend, copy->memory, 0, home->memory,
                                     (size_t)storage->bytes) != GPUARR_OK) {
            gpuarr_pool_give_all(home);
            return false;
        }
    }
    GPUARR_DEBUG("took %" PRId64 " bytes off %s", storage->bytes, device->info->name);
    evict(ctx, storage, device->backend, home);
    return true;
}

gpuarr_status gpuarr_withdraw(gpuarr_device *device, gpuarr_storage *storage)
{
    const gpuarr_buffer *copy = gpuarr_storage_on(storage, device->backend);
    if (!copy)
        return GPUARR_OK;
    if (storage->mappings > 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "the array cannot leave %s while it is mapped",
                           device->info->name);
    pthread_mutex_lock(&device->ctx->residence_lock);
    const bool has_left = send_home(device, storage, copy);
    pthread_mutex_unlock(&device->ctx->residence_lock);
    if (has_left)
        return GPUARR_OK;
    gpuarr_check_after_failure(device->ctx, device->backend);
    return gpuarr_failure();
}

bool gpuarr_spill(gpuarr_device *device, int64_t bytes)
{
    gpuarr_context *ctx = device->ctx;
    gpuarr_error before;
    gpuarr_save_error(&before);
    int64_t freed = 0;
    bool failed = false;
    pthread_mutex_lock(&ctx->residence_lock);
    for (gpuarr_storage *next = ctx->oldest; next && freed < bytes && !failed;) {
        gpuarr_storage *storage = next;
        next = storage->newer;
        const gpuarr_buffer *copy = gpuarr_storage_on(storage, device->backend);
        if (!copy || copy->origin != GPUARR_ORIGIN_POOL || storage->is_in_use ||
            storage->mappings > 0)
            continue;
        const int64_t capacity = copy->capacity;
        failed = !send_home(device, storage, copy);
        freed += failed ? 0 : capacity;
        ctx->services.counters.spills += !failed;
    }
    pthread_mutex_unlock(&ctx->residence_lock);
    if (failed)
        gpuarr_check_after_failure(ctx, device->backend);
    gpuarr_restore_error(&before);
    return freed > 0;
}

void gpuarr_make_room(gpuarr_device *device, int64_t bytes)
{
    const gpuarr_pool *pool = &device->backend->pool;
    gpuarr_spill(device, bytes - (pool->limit - gpuarr_pool_usage_of(pool).used));
}

gpuarr_status gpuarr_confirm(gpuarr_context *ctx, gpuarr_backend *device)
{
    const gpuarr_status status = device->ops->wait(device);
    pthread_mutex_lock(&ctx->residence_lock);
    for (gpuarr_storage *next = ctx->oldest; status != GPUARR_OK && next;) {
        gpuarr_storage *storage = next;
        next = storage->newer;
        const gpuarr_buffer *copy = gpuarr_storage_on(storage, device);
        if (!copy || copy->launch <= device->confirmed)
            continue;
        storage->absence = gpuarr_absence_lost;
        if (storage->mappings == 0)
            evict(ctx, storage, device, NULL);
    }
    pthread_mutex_unlock(&ctx->residence_lock);
    device->confirmed = device->launches;
    return status;
}

gpuarr_status gpuarr_catch_up(const gpuarr_device *device)
{
    const bool is_running = device->hardware && device->backend && !gpuarr_cl_is_forked();
    return is_running ? gpuarr_confirm(device->ctx, device->backend) : GPUARR_OK;
}

void gpuarr_check_after_failure(gpuarr_context *ctx, gpuarr_backend *device)
{
    if (gpuarr_cl_is_forked())
        return;
    gpuarr_error failure;
    gpuarr_save_error(&failure);
    gpuarr_confirm(ctx, device);
    gpuarr_restore_error(&failure);
}
