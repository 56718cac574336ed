/* Opening a device, giving it work, and waiting for it. */
#include "opencl/queue.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/log.h"
#include "base/system.h"
#include "opencl/fft_plan.h"
#include "opencl/routines.h"
#include "opencl/transfer.h"
#include "opencl/watch.h"

/* Every so many launches, we wait for those that many before. */
enum {
    QUEUE_DEPTH = 1024
};

/* A CPU device without vectors, such as Mesa's llvmpipe, imitates a GPU: its lanes are work-items.
 */
bool gpuarr_cl_wants_gpu_shape(const gpuarr_cl_queue *queue)
{
    const gpuarr_cl_device *device = queue->device;
    const gpuarr_kernel_shape shape = queue->backend.services->tuning.kernel_shape;
    return shape == GPUARR_SHAPE_AUTO
               ? device->info.type != GPUARR_DEVICE_CPU || device->vector_floats == 1
               : shape == GPUARR_SHAPE_GPU;
}

int64_t gpuarr_cl_group_within(const gpuarr_cl_queue *queue, int64_t wanted, int64_t item_bytes)
{
    if (item_bytes * wanted > queue->device->local_memory)
        wanted = queue->device->local_memory / item_bytes;
    return gpuarr_pow2_down(gpuarr_clamp(wanted, 1, queue->largest_group));
}

bool gpuarr_cl_shares_memory(const gpuarr_cl_queue *queue)
{
    return queue->device->has_host_memory && queue->backend.services->tuning.zero_copy;
}

static const char *name_of(cl_int code)
{
#define NAMED(code) \
    case code:      \
        return #code
    switch (code) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_BINARY);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_BUFFER_SIZE);
    default:
        return "an error";
    }
#undef NAMED
}

gpuarr_status gpuarr_cl_check(const gpuarr_cl_device *device, const char *call, cl_int code)
{
    if (code == CL_SUCCESS)
        return GPUARR_OK;
    /* Allocation may be lazy, so any call can run out of memory. */
    const bool is_memory =
        code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return GPUARR_FAIL(is_memory ? GPUARR_ERROR_MEMORY : GPUARR_ERROR_DEVICE,
                       "%s failed on %s with %s (%d)", call, device->info.name, name_of(code),
                       code);
}

static void drop_backstop(gpuarr_cl_queue *queue)
{
    if (queue->backstop)
        clReleaseEvent(queue->backstop);
    queue->backstop = NULL;
}

/* The kernel is on the queue by now, and may be overwriting an input. So a failure here cannot be
 * that of its launch, which would be tried elsewhere, and is left for the next read or wait. */
gpuarr_status gpuarr_cl_submit(gpuarr_cl_queue *queue)
{
    cl_int code = CL_SUCCESS;
    if (++queue->enqueued % QUEUE_DEPTH == 0) {
        code = queue->backstop ? clWaitForEvents(1, &queue->backstop) : CL_SUCCESS;
        drop_backstop(queue);
        if (clEnqueueMarkerWithWaitList(queue->commands, 0, NULL, &queue->backstop) != CL_SUCCESS)
            queue->backstop = NULL;
    }
    /* NVIDIA's driver starts work at the enqueue, and yet takes a microsecond over a flush. */
    if (code == CL_SUCCESS && (!queue->device->is_nvidia || queue->device->users_queue))
        code = clFlush(queue->commands);
    if (code != CL_SUCCESS)
        queue->unreported = code;
    if (!queue->has_profiling)
        gpuarr_cl_collect(queue);
    return GPUARR_OK;
}

cl_int gpuarr_cl_wait(const gpuarr_cl_queue *queue)
{
    const cl_int marked = queue->device->forgets_flushed
                              ? clEnqueueMarkerWithWaitList(queue->commands, 0, NULL, NULL)
                              : CL_SUCCESS;
    const cl_int code = clFinish(queue->commands);
    return code != CL_SUCCESS ? code : marked;
}

static gpuarr_status finish(gpuarr_backend *backend)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    const cl_int code = gpuarr_cl_wait(queue);
    gpuarr_cl_collect(queue);
    drop_backstop(queue);
    const cl_int earlier = atomic_exchange(&queue->unreported, CL_SUCCESS);
    return gpuarr_cl_check(queue->device, "clFinish", code != CL_SUCCESS ? code : earlier);
}

static void trim(gpuarr_backend *backend)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    gpuarr_cl_fft_plans_free(queue->fft_plans);
    queue->fft_plans = NULL;
    gpuarr_pool_trim(&backend->pool);
    gpuarr_pool_give_all(queue->ring);
    queue->ring = NULL;
}

static void close_queue(gpuarr_backend *backend)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    trim(backend);
    if (!gpuarr_cl_is_forked()) {
        gpuarr_cl_wait(queue);
        gpuarr_cl_collect(queue);
        drop_backstop(queue);
        clReleaseCommandQueue(queue->commands);
    }
    gpuarr_cl_release_kernels(backend);
    free(queue->watches);
    free(queue);
}

static void *create_buffer(void *owner, size_t bytes)
{
    const gpuarr_cl_device *device = gpuarr_cl_queue_of(owner)->device;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    return gpuarr_cl_check(device, "clCreateBuffer", code) == GPUARR_OK ? buffer : NULL;
}

static void release_buffer(void *memory)
{
    if (!gpuarr_cl_is_forked())
        clReleaseMemObject(memory);
}

/* A kernel that needs many registers may allow smaller work-groups than its device does. A launch
 * that fails for that lowers the queue's limit, and the request begins again, as it could on
 * another back end. The limit then returns, so that no result depends on what ran before it. */
#define WITH_RETRIES(name, routine, request_type)                                           \
    static gpuarr_status name(gpuarr_backend *backend, const request_type *request,         \
                              void *const *inputs, void *const *outputs)                    \
    {                                                                                       \
        gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);                               \
        const int64_t usual = queue->largest_group;                                         \
        gpuarr_status status = routine(backend, request, inputs, outputs);                  \
        for (int64_t tried = usual; status != GPUARR_OK && queue->largest_group < tried;) { \
            tried = queue->largest_group;                                                   \
            status = routine(backend, request, inputs, outputs);                            \
        }                                                                                   \
        queue->largest_group = usual;                                                       \
        return status;                                                                      \
    }

WITH_RETRIES(run, gpuarr_cl_run, gpuarr_program)
WITH_RETRIES(matmul, gpuarr_cl_matmul, gpuarr_product)
WITH_RETRIES(scan, gpuarr_cl_scan, struct gpuarr_scan)
WITH_RETRIES(compact, gpuarr_cl_compact, struct gpuarr_compaction)
WITH_RETRIES(sort, gpuarr_cl_sort, struct gpuarr_sorting)
WITH_RETRIES(search, gpuarr_cl_search, struct gpuarr_search)
WITH_RETRIES(gather, gpuarr_cl_gather, struct gpuarr_indexing)
WITH_RETRIES(scatter, gpuarr_cl_scatter, struct gpuarr_indexing)
WITH_RETRIES(mosaic, gpuarr_cl_mosaic, struct gpuarr_mosaic)
WITH_RETRIES(fft, gpuarr_cl_fft, struct gpuarr_transform)
WITH_RETRIES(convolve, gpuarr_cl_convolve, struct gpuarr_convolution)
WITH_RETRIES(decompose, gpuarr_cl_decompose, struct gpuarr_decomposition)
WITH_RETRIES(sparse, gpuarr_cl_sparse, struct gpuarr_sparse_product)

gpuarr_backend *gpuarr_cl_open(gpuarr_cl_device *device, gpuarr_services *services)
{
    static const gpuarr_backend_ops ops = {
        .run = run,
        .matmul = matmul,
        .scan = scan,
        .compact = compact,
        .sort = sort,
        .search = search,
        .gather = gather,
        .scatter = scatter,
        .mosaic = mosaic,
        .fft = fft,
        .convolve = convolve,
        .decompose = decompose,
        .sparse = sparse,
        .write = gpuarr_cl_write,
        .read = gpuarr_cl_read,
        .share = gpuarr_cl_share,
        .expose = gpuarr_cl_expose,
        .pin = gpuarr_cl_pin,
        .trim = trim,
        .wait = finish,
        .close = close_queue,
    };
    const double start = gpuarr_system_seconds();
    cl_context context = gpuarr_cl_context(device);
    gpuarr_cl_queue *queue = context ? gpuarr_calloc(1, sizeof *queue) : NULL;
    if (!queue)
        return NULL;
    cl_int code = CL_SUCCESS;
    queue->commands = device->users_queue;
    cl_command_queue_properties properties =
        gpuarr_is_timed(services) ? CL_QUEUE_PROFILING_ENABLE : 0;
    if (queue->commands) {
        clGetCommandQueueInfo(queue->commands, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                              NULL);
        code = clRetainCommandQueue(queue->commands);
    } else {
        queue->commands = clCreateCommandQueue(context, device->id, properties, &code);
    }
    queue->has_profiling = properties & CL_QUEUE_PROFILING_ENABLE;
    if (gpuarr_cl_check(device, "clCreateCommandQueue", code) != GPUARR_OK) {
        free(queue);
        return NULL;
    }
    queue->device = device;
    queue->largest_group = device->largest_group;
    queue->backend.ops = &ops;
    queue->backend.services = services;
    queue->backend.pool = (gpuarr_pool){
        .name = device->info.name,
        .allocate = create_buffer,
        .release = release_buffer,
        .owner = queue,
        .lock = &services->pool_lock,
        .largest = device->largest_buffer,
        .limit = device->info.memory,
        .idle_limit = device->info.memory / 2,
    };
    services->counters.devices_started++;
    gpuarr_trace_interval(NULL, (gpuarr_interval){"start", device->info.name, start,
                                                  gpuarr_system_seconds(), NULL, 0});
    gpuarr_write_log(GPUARR_LOG_INFO, "started %s", device->info.name);
    return &queue->backend;
}
