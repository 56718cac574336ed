/* The calls of gpuarr/cache.h that need no arrays. */
#include "runtime/cache_api.h"

#include <fcntl.h>
#include <gpuarr/cache.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "opencl/cache_entry.h"
#include "runtime/context.h"

/* Opens the folder as it is, whatever the limit. */
static gpuarr_status open_cache(const char *operation, gpuarr_context *ctx, gpuarr_cache *cache)
{
    *cache = (gpuarr_cache){.fd = -1};
    if (!ctx)
        return gpuarr_pass_error(operation);
    gpuarr_lock(ctx);
    const char *folder = ctx->services.tuning.cache_dir;
    const gpuarr_status status = folder ? gpuarr_cache_open(cache, folder, false) : GPUARR_OK;
    gpuarr_unlock(ctx);
    return status == GPUARR_OK ? GPUARR_OK : gpuarr_blame(operation);
}

static gpuarr_status close_cache(const char *operation, gpuarr_cache *cache, gpuarr_status status)
{
    gpuarr_cache_close(cache);
    return status == GPUARR_OK ? GPUARR_OK : gpuarr_blame(operation);
}

static gpuarr_status refuse_null(const char *operation)
{
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: a place for a result is NULL", operation);
}

static gpuarr_cache_state state_of(const gpuarr_cache *cache, int64_t limit)
{
    if (!*cache->path || limit == 0)
        return GPUARR_CACHE_OFF;
    if (cache->fd < 0)
        return GPUARR_CACHE_MISSING;
    if (faccessat(cache->fd, ".", W_OK, AT_EACCESS) != 0)
        return GPUARR_CACHE_READ_ONLY;
    return cache->is_shared ? GPUARR_CACHE_SHARED : GPUARR_CACHE_PRIVATE;
}

gpuarr_status gpuarr_cache_info(gpuarr_context *ctx, gpuarr_cache_state *state, int64_t *entries,
                                int64_t *bytes, int64_t *limit)
{
    if (ctx && (!state || !entries || !bytes || !limit))
        return refuse_null("cache_info");
    gpuarr_cache cache;
    GPUARR_TRY(open_cache("cache_info", ctx, &cache));
    gpuarr_cache_files files;
    const gpuarr_status status = gpuarr_cache_list(&cache, &files);
    if (status == GPUARR_OK) {
        gpuarr_lock(ctx);
        *limit = ctx->services.tuning.cache_limit;
        gpuarr_unlock(ctx);
        *state = state_of(&cache, *limit);
        *entries = *bytes = 0;
        for (int i = 0; i < files.count; i++) {
            *entries += !files.items[i].is_draft;
            *bytes += files.items[i].is_draft ? 0 : files.items[i].bytes;
        }
    }
    GPUARR_LIST_FREE(files);
    return close_cache("cache_info", &cache, status);
}

gpuarr_status gpuarr_cache_folder(gpuarr_context *ctx, char *path, size_t room)
{
    gpuarr_cache cache;
    GPUARR_TRY(open_cache("cache_folder", ctx, &cache));
    gpuarr_cache_close(&cache);
    return gpuarr_give_path("cache_folder", cache.path, path, room);
}

gpuarr_status gpuarr_cache_verify(gpuarr_context *ctx, gpuarr_cache_callback report, void *user,
                                  int64_t *sound, int64_t *faulty)
{
    if (ctx && (!sound || !faulty))
        return refuse_null("cache_verify");
    gpuarr_cache cache;
    GPUARR_TRY(open_cache("cache_verify", ctx, &cache));
    gpuarr_cache_files files;
    const gpuarr_status status = gpuarr_cache_list(&cache, &files);
    if (status == GPUARR_OK)
        *sound = *faulty = 0;
    for (int i = 0; status == GPUARR_OK && i < files.count; i++) {
        if (files.items[i].is_draft)
            continue;
        const gpuarr_cache_entry entry = gpuarr_cache_read(&cache, files.items[i].key);
        *sound += entry.binary != NULL;
        *faulty += entry.fault != NULL;
        free(entry.binary);
        if (entry.fault && report) {
            char path[PATH_MAX + sizeof(gpuarr_cache_name)];
            snprintf(path, sizeof path, "%s/%s", cache.path,
                     gpuarr_cache_entry_name(files.items[i].key).text);
            report(path, entry.fault, user);
        }
    }
    GPUARR_LIST_FREE(files);
    return close_cache("cache_verify", &cache, status);
}

gpuarr_status gpuarr_cache_clear(gpuarr_context *ctx)
{
    gpuarr_cache cache;
    GPUARR_TRY(open_cache("cache_clear", ctx, &cache));
    gpuarr_lock(ctx);
    const gpuarr_status status = gpuarr_cache_evict(&cache, 0, NULL);
    gpuarr_unlock(ctx);
    return close_cache("cache_clear", &cache, status);
}

static gpuarr_status check_is_on(const gpuarr_tuning *tuning)
{
    if (!tuning->cache_dir)
        return GPUARR_FAIL(GPUARR_ERROR_SETTING,
                           "there is no home for a cache; set GPUARR_CACHE_DIR to a folder");
    if (tuning->cache_limit == 0)
        return GPUARR_FAIL(GPUARR_ERROR_SETTING, "the cache is off, since GPUARR_CACHE_LIMIT is 0");
    return GPUARR_OK;
}

gpuarr_status gpuarr_cache_share(gpuarr_context *ctx)
{
    if (!ctx)
        return gpuarr_pass_error("cache_share");
    gpuarr_lock(ctx);
    gpuarr_status status = check_is_on(&ctx->services.tuning);
    if (status == GPUARR_OK)
        status = gpuarr_cache_publish(ctx->services.tuning.cache_dir);
    gpuarr_unlock(ctx);
    return status == GPUARR_OK ? GPUARR_OK : gpuarr_blame("cache_share");
}

gpuarr_device *gpuarr_begin_warming(gpuarr_context *ctx)
{
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    if (!device)
        return NULL;
    gpuarr_lock(ctx);
    const gpuarr_status status = check_is_on(&ctx->services.tuning);
    ctx->services.cache_error.status = GPUARR_OK;
    if (status == GPUARR_OK && device->backend)
        gpuarr_cl_release_kernels(device->backend);
    gpuarr_unlock(ctx);
    return status == GPUARR_OK ? device : NULL;
}

gpuarr_status gpuarr_end_warming(gpuarr_context *ctx)
{
    gpuarr_lock(ctx);
    const gpuarr_status status = ctx->services.cache_error.status;
    if (status != GPUARR_OK)
        gpuarr_restore_error(&ctx->services.cache_error);
    gpuarr_unlock(ctx);
    return status;
}

gpuarr_status gpuarr_set_kernel_limit(gpuarr_context *ctx, int64_t kernels)
{
    if (!ctx)
        return gpuarr_pass_error("set_kernel_limit");
    if (kernels < 1)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "set_kernel_limit: %" PRId64 " kernels are fewer than 1", kernels);
    gpuarr_lock(ctx);
    ctx->services.tuning.kernel_limit = kernels;
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}
