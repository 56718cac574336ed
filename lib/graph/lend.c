/* Arrays in host memory that does not come from the pool: the user's, and page-locked memory. */
#include <gpuarr/memory.h>

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "graph/access.h"
#include "graph/handle.h"
#include "runtime/devices.h"

typedef struct loan {
    gpuarr_buffer buffer;
    gpuarr_release_callback release; /* NULL until the array has been made */
    void *user;
} loan;

static void end_loan(gpuarr_buffer *buffer)
{
    loan *lent = (loan *)buffer;
    if (lent->release)
        lent->release(lent->user);
    free(lent);
}

static gpuarr_status check_data(const void *data, gpuarr_dtype dtype, int64_t size)
{
    if (!data && size > 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "lend: the data is NULL");
    const size_t alignment = gpuarr_dtype_size(gpuarr_part_dtype(dtype));
    if ((uintptr_t)data % alignment != 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "lend: %s data must be aligned to %zu bytes",
                           gpuarr_dtype_name(dtype), alignment);
    uint8_t bits = 0;
    for (int64_t i = 0; dtype == GPUARR_BOOL && i < size; i++)
        bits |= ((const uint8_t *)data)[i];
    return bits > 1 ? GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "lend: a boolean is neither 0 nor 1")
                    : GPUARR_OK;
}

gpuarr *gpuarr_lend(gpuarr_context *ctx, const void *data, gpuarr_dtype dtype, int ndim,
                    const int64_t *shape, gpuarr_release_callback release, void *user)
{
    if (!ctx)
        return GPUARR_PASS_NULL("lend");
    if (!release)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "lend: the release callback is NULL");
    if (gpuarr_check_shape("lend", dtype, ndim, shape) != GPUARR_OK ||
        check_data(data, dtype, gpuarr_shape_size(ndim, shape)) != GPUARR_OK)
        return NULL;
    loan *lent = gpuarr_calloc(1, sizeof *lent);
    if (!lent)
        return gpuarr_result("lend", NULL);
    lent->buffer = (gpuarr_buffer){
        .pool = &ctx->host.backend->pool, .origin = GPUARR_ORIGIN_LENT, .release = end_loan};
    memcpy(&lent->buffer.memory, &data, sizeof data); /* drops the const: a loan is never written */
    gpuarr *a = gpuarr_new_in("lend", ctx, &lent->buffer, dtype, ndim, shape);
    if (a) {
        lent->release = release;
        lent->user = user;
    }
    return a;
}

/* NULL, with no error, if there is no device to pin for. */
static gpuarr_status pin(gpuarr_context *ctx, size_t bytes, gpuarr_buffer **buffer)
{
    *buffer = NULL;
    if (ctx->policy == GPUARR_POLICY_HOST || gpuarr_cl_is_forked() || bytes == 0)
        return GPUARR_OK;
    GPUARR_TRY(gpuarr_choose_devices(ctx));
    if (ctx->chosen_count == 0)
        return GPUARR_OK;
    GPUARR_TRY(gpuarr_device_start(ctx->chosen[0]));
    gpuarr_backend *device = ctx->chosen[0]->backend;
    if (!(*buffer = device->ops->pin(device, bytes)))
        return gpuarr_failure();
    (*buffer)->pool = &ctx->host.backend->pool;
    return GPUARR_OK;
}

gpuarr *gpuarr_pinned(gpuarr_context *ctx, gpuarr_dtype dtype, int ndim, const int64_t *shape)
{
    if (!ctx)
        return GPUARR_PASS_NULL("pinned");
    if (gpuarr_check_shape("pinned", dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    const size_t bytes = (size_t)gpuarr_shape_size(ndim, shape) * gpuarr_dtype_size(dtype);
    gpuarr_buffer *buffer = NULL;
    gpuarr_lock(ctx);
    const gpuarr_status status = pin(ctx, bytes, &buffer);
    gpuarr_unlock(ctx);
    if (status != GPUARR_OK)
        return gpuarr_result("pinned", NULL);

    void *memory = buffer ? buffer->memory : NULL;
    gpuarr *a = buffer ? gpuarr_new_in("pinned", ctx, buffer, dtype, ndim, shape)
                       : gpuarr_new_on_host("pinned", ctx, dtype, ndim, shape, &memory);
    if (a && memory)
        memset(memory, 0, bytes);
    return a;
}
