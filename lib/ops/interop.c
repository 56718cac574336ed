/* The functions of gpuarr/opencl.h. */
#include <gpuarr/opencl.h>

#include "graph/access.h"
#include "graph/mapping.h"
#include "opencl/transfer.h"
#include "ops/check.h"
#include "runtime/devices.h"
#include "runtime/residence.h"

enum {
    VECTOR_ALIGNMENT = 64
};

gpuarr_context *gpuarr_context_from_cl_queue(cl_command_queue queue)
{
    gpuarr_context *ctx = gpuarr_context_new();
    if (!ctx)
        return NULL;
    ctx->adopted = gpuarr_cl_adopt(queue);
    if (ctx->adopted && gpuarr_set_devices(ctx, "") == GPUARR_OK && gpuarr_preferred_device(ctx))
        return ctx;
    gpuarr_context_free(ctx);
    return (gpuarr_blame("context_from_cl_queue"), NULL);
}

static gpuarr_cl_queue *queue_of(const char *operation, gpuarr_device *device)
{
    if (!device)
        return GPUARR_PASS_NULL(operation);
    if (!device->hardware)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: the host is not an OpenCL device",
                                operation);
    gpuarr_lock(device->ctx);
    const gpuarr_status status = gpuarr_device_start(device);
    gpuarr_unlock(device->ctx);
    return status == GPUARR_OK ? gpuarr_cl_queue_of(device->backend)
                               : (gpuarr_blame(operation), NULL);
}

cl_device_id gpuarr_device_cl_id(gpuarr_device *device)
{
    const gpuarr_cl_queue *queue = queue_of("device_cl_id", device);
    return queue ? queue->device->id : NULL;
}

cl_context gpuarr_device_cl_context(gpuarr_device *device)
{
    const gpuarr_cl_queue *queue = queue_of("device_cl_context", device);
    return queue ? queue->device->context : NULL;
}

cl_command_queue gpuarr_device_cl_queue(gpuarr_device *device)
{
    const gpuarr_cl_queue *queue = queue_of("device_cl_queue", device);
    return queue ? queue->commands : NULL;
}

/* Kernels load whole vectors from the start of a buffer, and the host may need to read it. */
static bool can_use_in_place(cl_mem buffer)
{
    cl_mem_flags flags = 0;
    void *address = NULL;
    clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof address, &address, NULL);
    return !(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) &&
           (uintptr_t)address % VECTOR_ALIGNMENT == 0;
}

/* A copy of a lent buffer, which is given back. NULL and an error on failure. */
static gpuarr_buffer *copy_of(gpuarr_device *device, gpuarr_buffer *lent, int64_t bytes)
{
    const gpuarr_cl_queue *queue = gpuarr_cl_queue_of(device->backend);
    gpuarr_lock(device->ctx);
    gpuarr_make_room(device, bytes);
    gpuarr_buffer *copy = gpuarr_pool_take(&device->backend->pool, bytes);
    if (copy &&
        gpuarr_cl_check(queue->device, "clEnqueueCopyBuffer",
                        clEnqueueCopyBuffer(queue->commands, lent->memory, copy->memory, 0, 0,
                                            (size_t)bytes, 0, NULL, NULL)) != GPUARR_OK) {
        gpuarr_pool_give(copy);
        copy = NULL;
    }
    if (copy)
        copy->launch = ++device->backend->launches;
    gpuarr_unlock(device->ctx);
    gpuarr_pool_give(lent);
    return copy;
}

gpuarr *gpuarr_from_cl_mem(gpuarr_device *device, cl_mem buffer, gpuarr_dtype dtype, int ndim,
                           const int64_t *shape)
{
    gpuarr_cl_queue *queue = queue_of("from_cl_mem", device);
    if (!queue || gpuarr_check_shape("from_cl_mem", dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    const int64_t bytes = gpuarr_shape_size(ndim, shape) * gpuarr_dtypes[dtype].size;
    gpuarr_buffer *lent = gpuarr_cl_borrow(queue, buffer, (size_t)bytes);
    if (lent && bytes > 0 && !can_use_in_place(buffer))
        lent = copy_of(device, lent, bytes);
    return lent ? gpuarr_new_in("from_cl_mem", device->ctx, lent, dtype, ndim, shape)
                : gpuarr_result("from_cl_mem", NULL);
}

cl_mem gpuarr_map_cl_mem(gpuarr *a, gpuarr_device *device)
{
    return queue_of("map_cl_mem", device) ? gpuarr_map_on("map_cl_mem", a, device, false) : NULL;
}

cl_mem gpuarr_map_cl_mem_writable(gpuarr *a, gpuarr_device *device)
{
    return queue_of("map_cl_mem_writable", device)
               ? gpuarr_map_on("map_cl_mem_writable", a, device, true)
               : NULL;
}
