/* Filling the disk cache ahead of time. */
#include <gpuarr.h>

#include "base/error.h"
#include "runtime/cache_api.h"

gpuarr_status gpuarr_cache_warm_sparse(gpuarr_context *ctx, const char *text, int count,
                                       const char *const *names, const gpuarr *const *arrays,
                                       int matrix_count, const char *const *matrix_names,
                                       const gpuarr_sparse *const *matrices)
{
    if (!ctx)
        return gpuarr_pass_error("cache_warm");
    gpuarr_device *device = gpuarr_begin_warming(ctx);
    gpuarr_scope *scope = device ? gpuarr_scope_begin() : NULL;
    if (!scope)
        return gpuarr_blame("cache_warm");
    /* The result is read, since that takes one more kernel if it is a view. */
    const bool is_read = gpuarr_scope_force_device(scope, device) == GPUARR_OK &&
                         gpuarr_map(gpuarr_expr_sparse(ctx, text, count, names, arrays,
                                                       matrix_count, matrix_names, matrices));
    gpuarr_scope_end(scope, NULL);
    return is_read && gpuarr_end_warming(ctx) == GPUARR_OK ? GPUARR_OK : gpuarr_blame("cache_warm");
}

gpuarr_status gpuarr_cache_warm(gpuarr_context *ctx, const char *text, int count,
                                const char *const *names, const gpuarr *const *arrays)
{
    return gpuarr_cache_warm_sparse(ctx, text, count, names, arrays, 0, NULL, NULL);
}

gpuarr_status gpuarr_cache_warm_source(gpuarr_context *ctx, gpuarr_source *source)
{
    if (!ctx || !source)
        return gpuarr_pass_error("cache_warm_source");
    gpuarr_device *device = gpuarr_begin_warming(ctx);
    const bool is_done = device && gpuarr_source_build(source, device) == GPUARR_OK &&
                         gpuarr_end_warming(ctx) == GPUARR_OK;
    return is_done ? GPUARR_OK : gpuarr_blame("cache_warm_source");
}
