/* The kernels that a queue has in memory, their arguments, and the grid of a launch. */
#include "opencl/launch.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "opencl/build.h"
#include "opencl/watch.h"

enum {
    /* PoCL compiles a kernel again for a grid that is 65,535 wide, and NVIDIA's second and third
     * dimensions end there. */
    NARROW_GRID = 65534,
    WIDE_GRID = 1 << 30
};

struct gpuarr_cl_kernel {
    gpuarr_cl_kernel *next;
    int64_t group;
    gpuarr_hash key;
    cl_kernel kernel;
    char name[];
};

/* Too many arguments are counted and not kept, and the launch then fails. */
static void push(gpuarr_cl_args *args, const void *value, size_t size)
{
    if (args->count < GPUARR_CL_MAX_ARGS) {
        args->sizes[args->count] = (uint8_t)size;
        memcpy(&args->values[args->count], value, size);
    }
    args->count++;
}

void gpuarr_cl_push_value(gpuarr_cl_args *args, gpuarr_value value, gpuarr_dtype dtype)
{
    push(args, &value, (size_t)gpuarr_dtypes[dtype].size);
}

void gpuarr_cl_push_memory(gpuarr_cl_args *args, void *memory)
{
    push(args, &memory, sizeof memory);
}

void gpuarr_cl_push_index(gpuarr_cl_args *args, int64_t value, bool wide)
{
    const uint32_t narrow = (uint32_t)value;
    if (wide)
        push(args, &value, sizeof value);
    else
        push(args, &narrow, sizeof narrow);
}

cl_int gpuarr_cl_set_args(cl_kernel kernel, const gpuarr_cl_args *args, int64_t groups)
{
    if (args->count > GPUARR_CL_MAX_ARGS)
        return CL_INVALID_KERNEL_ARGS;
    cl_int code = clSetKernelArg(kernel, 0, sizeof groups, &groups);
    for (int i = 0; code == CL_SUCCESS && i < args->count; i++)
        code = clSetKernelArg(kernel, (cl_uint)i + 1, args->sizes[i], &args->values[i]);
    return code;
}

cl_kernel gpuarr_cl_find_kernel(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                                const gpuarr_cl_args *args)
{
    if (queue->backend.services->explainer.wants_source)
        gpuarr_cl_show_source(queue, source);
    gpuarr_cl_kernel **bucket = &queue->kernels[source->key.low % GPUARR_CL_KERNEL_BUCKETS];
    for (const gpuarr_cl_kernel *entry = *bucket; entry; entry = entry->next)
        if (gpuarr_hash_equal(entry->key, source->key) && entry->group == source->group &&
            strcmp(entry->name, source->name) == 0)
            return entry->kernel;

    const size_t name_bytes = strlen(source->name) + 1;
    gpuarr_cl_kernel *entry = gpuarr_malloc(sizeof *entry + name_bytes);
    cl_kernel kernel = entry ? gpuarr_cl_build(queue, source, args) : NULL;
    if (!kernel) {
        free(entry);
        return NULL;
    }
    *entry = (gpuarr_cl_kernel){*bucket, source->group, source->key, kernel};
    memcpy(entry->name, source->name, name_bytes);
    *bucket = entry;
    return kernel;
}

gpuarr_status gpuarr_cl_launch(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                               const gpuarr_cl_args *args, int64_t groups)
{
    cl_kernel kernel = gpuarr_cl_find_kernel(queue, source, args);
    if (!kernel)
        return gpuarr_failure();
    GPUARR_TRY(
        gpuarr_cl_check(queue->device, "clSetKernelArg", gpuarr_cl_set_args(kernel, args, groups)));

    const int64_t widest = (queue->device->is_pocl ? NARROW_GRID : WIDE_GRID) / source->group;
    const int64_t lines = gpuarr_div_up(groups, widest);
    const int64_t planes = gpuarr_div_up(lines, NARROW_GRID);
    const size_t local[] = {(size_t)source->group, 1, 1};
    const size_t global[] = {(size_t)(gpuarr_div_up(groups, lines) * source->group),
                             (size_t)gpuarr_div_up(lines, planes), (size_t)planes};
    GPUARR_TRY(gpuarr_cl_check(
        queue->device, "clEnqueueNDRangeKernel",
        clEnqueueNDRangeKernel(queue->commands, kernel, lines > 1 ? 3 : 1, NULL, global, local, 0,
                               NULL, gpuarr_cl_watch_kernel(queue, source->name))));
    return gpuarr_cl_submit(queue);
}

void gpuarr_cl_release_kernels(gpuarr_cl_queue *queue)
{
    for (int i = 0; i < GPUARR_CL_KERNEL_BUCKETS; i++) {
        while (queue->kernels[i]) {
            gpuarr_cl_kernel *entry = queue->kernels[i];
            queue->kernels[i] = entry->next;
            if (!gpuarr_cl_is_forked())
                clReleaseKernel(entry->kernel);
            free(entry);
        }
    }
}
