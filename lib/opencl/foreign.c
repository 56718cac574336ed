/* Buffers that do not come from the pool: aliases, page-locked memory, and the user's. Any thread
 * may release one, and in the child of a fork the driver is left alone. */
#include <stdlib.h>

#include "base/error.h"
#include "opencl/transfer.h"
#include "opencl/watch.h"

/* Kernels load whole vectors from the start of a buffer. */
#define ALIAS_ALIGNMENT 64

struct gpuarr_cl_foreign {
    gpuarr_buffer buffer;
    gpuarr_cl_queue *queue;
    cl_mem object;
    gpuarr_cl_foreign *next_pinned; /* under the pools' lock */
};

static gpuarr_cl_foreign *new_foreign(gpuarr_cl_queue *queue, gpuarr_origin origin, size_t bytes,
                                      void (*release)(gpuarr_buffer *))
{
    gpuarr_cl_foreign *foreign = gpuarr_calloc(1, sizeof *foreign);
    if (foreign) {
        foreign->buffer = (gpuarr_buffer){.capacity = (int64_t)bytes,
                                          .pool = &queue->backend.pool,
                                          .origin = origin,
                                          .release = release};
        foreign->queue = queue;
    }
    return foreign;
}

/* For an alias that could not be made, which is no error. */
static gpuarr_buffer *or_nothing(gpuarr_cl_foreign *foreign, const gpuarr_error *before)
{
    gpuarr_restore_error(before);
    if (foreign && foreign->buffer.memory)
        return &foreign->buffer;
    free(foreign);
    return NULL;
}

void gpuarr_cl_drain(gpuarr_cl_queue *queue)
{
    const cl_int code = gpuarr_cl_is_forked() ? CL_SUCCESS : gpuarr_cl_wait(queue);
    if (code != CL_SUCCESS)
        queue->unreported = code;
}

/* The host will reuse the memory, so queued work must be done with it. */
static void end_sharing(gpuarr_buffer *buffer)
{
    gpuarr_cl_foreign *foreign = (gpuarr_cl_foreign *)buffer;
    gpuarr_cl_drain(foreign->queue);
    if (!gpuarr_cl_is_forked())
        clReleaseMemObject(buffer->memory);
    free(foreign);
}

gpuarr_buffer *gpuarr_cl_share(gpuarr_backend *backend, void *data, size_t bytes)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    if (!gpuarr_cl_shares_memory(queue) || (uintptr_t)data % ALIAS_ALIGNMENT != 0)
        return NULL;
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_cl_foreign *foreign = new_foreign(queue, GPUARR_ORIGIN_ALIAS, bytes, end_sharing);
    if (foreign)
        foreign->buffer.memory = clCreateBuffer(
            queue->device->context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes, data, NULL);
    return or_nothing(foreign, &before);
}

static void unmap(gpuarr_buffer *buffer)
{
    gpuarr_cl_foreign *foreign = (gpuarr_cl_foreign *)buffer;
    if (!gpuarr_cl_is_forked()) {
        clEnqueueUnmapMemObject(foreign->queue->commands, foreign->object, buffer->memory, 0, NULL,
                                NULL);
        clFlush(foreign->queue->commands);
    }
    free(foreign);
}

/* Kernels may go on reading a buffer that is mapped for reading. */
gpuarr_buffer *gpuarr_cl_expose(gpuarr_backend *backend, void *memory, size_t bytes)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    if (!gpuarr_cl_shares_memory(queue) || gpuarr_cl_is_forked() || queue->unreported != CL_SUCCESS)
        return NULL;
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_cl_foreign *foreign = new_foreign(queue, GPUARR_ORIGIN_ALIAS, bytes, unmap);
    if (foreign) {
        foreign->object = memory;
        foreign->buffer.memory = clEnqueueMapBuffer(queue->commands, memory, CL_TRUE, CL_MAP_READ,
                                                    0, bytes, 0, NULL, NULL, NULL);
        gpuarr_cl_collect(queue);
    }
    return or_nothing(foreign, &before);
}

static void unpin(gpuarr_buffer *buffer)
{
    gpuarr_cl_foreign *foreign = (gpuarr_cl_foreign *)buffer;
    gpuarr_cl_queue *queue = foreign->queue;
    pthread_mutex_lock(queue->backend.pool.lock);
    gpuarr_cl_foreign **link = &queue->pinned;
    while (*link != foreign)
        link = &(*link)->next_pinned;
    *link = foreign->next_pinned;
    pthread_mutex_unlock(queue->backend.pool.lock);

    cl_mem object = foreign->object;
    unmap(buffer);
    if (!gpuarr_cl_is_forked())
        clReleaseMemObject(object);
}

/* OpenCL has no call to pin memory, but this is what drivers give for a mapped host buffer. */
gpuarr_buffer *gpuarr_cl_pin(gpuarr_backend *backend, size_t bytes)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    gpuarr_cl_foreign *foreign = new_foreign(queue, GPUARR_ORIGIN_PINNED, bytes, unpin);
    if (!foreign)
        return NULL;
    cl_int code = CL_SUCCESS;
    foreign->object = clCreateBuffer(queue->device->context,
                                     CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (foreign->object)
        foreign->buffer.memory =
            clEnqueueMapBuffer(queue->commands, foreign->object, CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (!foreign->buffer.memory) {
        gpuarr_cl_check(queue->device, foreign->object ? "clEnqueueMapBuffer" : "clCreateBuffer",
                        code);
        if (foreign->object)
            clReleaseMemObject(foreign->object);
        free(foreign);
        return NULL;
    }
    pthread_mutex_lock(backend->pool.lock);
    foreign->next_pinned = queue->pinned;
    queue->pinned = foreign;
    pthread_mutex_unlock(backend->pool.lock);
    return &foreign->buffer;
}

bool gpuarr_cl_is_pinned(const gpuarr_cl_queue *queue, const void *data, size_t bytes)
{
    bool found = false;
    pthread_mutex_lock(queue->backend.pool.lock);
    for (const gpuarr_cl_foreign *pinned = queue->pinned; pinned; pinned = pinned->next_pinned) {
        const uintptr_t first = (uintptr_t)pinned->buffer.memory;
        found |= (uintptr_t)data >= first &&
                 (uintptr_t)data + bytes <= first + (uintptr_t)pinned->buffer.capacity;
    }
    pthread_mutex_unlock(queue->backend.pool.lock);
    return found;
}

static void give_back(gpuarr_buffer *buffer)
{
    if (!gpuarr_cl_is_forked())
        clReleaseMemObject(buffer->memory);
    free(buffer);
}

gpuarr_buffer *gpuarr_cl_borrow(gpuarr_cl_queue *queue, cl_mem memory, size_t bytes)
{
    cl_context context = NULL;
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    size_t size = 0;
    if (!memory ||
        clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) !=
            CL_SUCCESS ||
        clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof type, &type, NULL) != CL_SUCCESS ||
        clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL) != CL_SUCCESS ||
        clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL) != CL_SUCCESS ||
        type != CL_MEM_OBJECT_BUFFER)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the cl_mem is not a buffer");
    if (context != queue->device->context)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "the buffer belongs to another OpenCL context than the device's");
    if (flags & CL_MEM_WRITE_ONLY)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the buffer is write-only");
    if (size < bytes)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "the array takes %zu bytes, but the buffer has %zu", bytes, size);

    gpuarr_cl_foreign *foreign = new_foreign(queue, GPUARR_ORIGIN_LENT, size, give_back);
    if (!foreign)
        return NULL;
    clRetainMemObject(memory);
    foreign->buffer.memory = memory;
    return &foreign->buffer;
}
