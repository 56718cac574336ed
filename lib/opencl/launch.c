/* The kernels that a queue has in memory, their arguments, and the grid of a launch. */
#include "opencl/launch.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/log.h"
#include "opencl/build.h"
#include "opencl/compile.h"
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
    const char *name; /* which follows the values */
    int64_t last_use;
    gpuarr_cl_program *program;
    cl_kernel kernel;

    /* The arguments that the driver has for it, after the first. A loop changes few of them. */
    bool has_values;
    int value_count;
    gpuarr_value values[];
};

const char *gpuarr_cl_word_type(int size)
{
    static const char *const types[] = {"uchar", "ushort", "uint", "ulong", "uint4"};
    return types[gpuarr_top_bit(size)];
}

/* Too many arguments are counted and not kept, and the launch then fails. */
static void push(gpuarr_cl_args *args, const void *value, size_t size, bool is_memory)
{
    if (args->count < GPUARR_CL_MAX_ARGS) {
        args->sizes[args->count] = (uint8_t)size;
        args->is_memory[args->count] = is_memory;
        memset(&args->values[args->count], 0, sizeof(gpuarr_value));
        memcpy(&args->values[args->count], value, size);
    }
    args->count++;
}

void gpuarr_cl_push_value(gpuarr_cl_args *args, gpuarr_value value, gpuarr_dtype dtype)
{
    push(args, &value, (size_t)gpuarr_dtypes[dtype].size, false);
}

void gpuarr_cl_push_number(gpuarr_cl_args *args, double number, gpuarr_dtype dtype)
{
    gpuarr_cl_push_value(args, gpuarr_value_cast((gpuarr_value){.f64 = number}, GPUARR_F64, dtype),
                         dtype);
}

void gpuarr_cl_push_memory(gpuarr_cl_args *args, void *memory)
{
    push(args, &memory, sizeof memory, true);
}

void gpuarr_cl_push_index(gpuarr_cl_args *args, int64_t value, bool wide)
{
    const uint32_t narrow = (uint32_t)value;
    if (wide)
        push(args, &value, sizeof value, false);
    else
        push(args, &narrow, sizeof narrow, false);
}

static bool same_bytes(const gpuarr_value *a, const gpuarr_value *b)
{
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

/* Passes over those that are as in `last`, unless that is NULL. A buffer is always given, since a
 * new one may have the address of one that has been released. */
static cl_int set_args(cl_kernel kernel, const gpuarr_cl_args *args, int64_t groups,
                       const gpuarr_value *last)
{
    if (args->count > GPUARR_CL_MAX_ARGS)
        return CL_INVALID_KERNEL_ARGS;
    cl_int code = clSetKernelArg(kernel, 0, sizeof groups, &groups);
    for (int i = 0; code == CL_SUCCESS && i < args->count; i++)
        if (!last || args->is_memory[i] || !same_bytes(&last[i], &args->values[i]))
            code = clSetKernelArg(kernel, (cl_uint)i + 1, args->sizes[i], &args->values[i]);
    return code;
}

cl_int gpuarr_cl_set_args(cl_kernel kernel, const gpuarr_cl_args *args, int64_t groups)
{
    return set_args(kernel, args, groups, NULL);
}

static cl_int update_args(gpuarr_cl_kernel *entry, const gpuarr_cl_args *args, int64_t groups)
{
    const bool fits = args->count == entry->value_count;
    const cl_int code =
        set_args(entry->kernel, args, groups, fits && entry->has_values ? entry->values : NULL);
    entry->has_values = fits && code == CL_SUCCESS;
    if (entry->has_values)
        memcpy(entry->values, args->values, (size_t)args->count * sizeof *args->values);
    return code;
}

/* The driver keeps a kernel until the work that is queued for it is done. */
static void release_kernel(gpuarr_cl_queue *queue, gpuarr_cl_kernel **link)
{
    gpuarr_cl_kernel *entry = *link;
    *link = entry->next;
    queue->kernel_count--;
    if (!gpuarr_cl_is_forked())
        clReleaseKernel(entry->kernel);
    gpuarr_cl_release_program(entry->program);
    free(entry);
}

/* A search costs nothing beside the build that it follows, and leaves a hit just one store. */
static void release_least_used(gpuarr_cl_queue *queue)
{
    gpuarr_cl_kernel **oldest = NULL;
    for (int i = 0; i < GPUARR_CL_KERNEL_BUCKETS; i++)
        for (gpuarr_cl_kernel **link = &queue->kernels[i]; *link; link = &(*link)->next)
            if (!oldest || (*link)->last_use < (*oldest)->last_use)
                oldest = link;
    if (oldest)
        release_kernel(queue, oldest);
}

static gpuarr_cl_kernel *new_kernel(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                                    const gpuarr_cl_args *args)
{
    const int count = source->is_bare ? 0 : args->count;
    const size_t name_bytes = strlen(source->name) + 1;
    gpuarr_cl_kernel *entry =
        gpuarr_malloc(sizeof *entry + (size_t)count * sizeof *entry->values + name_bytes);
    if (!entry)
        return NULL;
    *entry = (gpuarr_cl_kernel){.group = source->group, .key = source->key, .value_count = count};
    entry->name = memcpy(entry->values + count, source->name, name_bytes);
    entry->kernel = gpuarr_cl_build(queue, source, args, &entry->program);
    if (entry->kernel)
        return entry;
    free(entry);
    return NULL;
}

static gpuarr_cl_kernel *find_entry(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                                    const gpuarr_cl_args *args)
{
    if (queue->backend.services->explainer.wants_source)
        gpuarr_cl_show_source(queue, source);
    gpuarr_cl_kernel **bucket = &queue->kernels[source->key.low % GPUARR_CL_KERNEL_BUCKETS];
    gpuarr_cl_kernel *entry = *bucket;
    while (entry && !(gpuarr_hash_equal(entry->key, source->key) && entry->group == source->group &&
                      strcmp(entry->name, source->name) == 0))
        entry = entry->next;
    if (!entry) {
        entry = new_kernel(queue, source, args);
        if (!entry)
            return NULL;
        while (queue->kernel_count >= queue->backend.services->tuning.kernel_limit)
            release_least_used(queue);
        entry->next = *bucket;
        *bucket = entry;
        queue->kernel_count++;
    }
    entry->last_use = ++queue->kernel_uses;
    return entry;
}

cl_kernel gpuarr_cl_find_kernel(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                                const gpuarr_cl_args *args)
{
    gpuarr_cl_kernel *entry = find_entry(queue, source, args);
    if (!entry)
        return NULL;
    entry->has_values = false; /* the caller may set its arguments */
    return entry->kernel;
}

/* After a launch has been refused: lowers the queue's limit, if the kernel's own was the cause. */
static void heed_limit(gpuarr_cl_queue *queue, const gpuarr_cl_kernel *entry)
{
    size_t most = 0;
    clGetKernelWorkGroupInfo(entry->kernel, queue->device->id, CL_KERNEL_WORK_GROUP_SIZE,
                             sizeof most, &most, NULL);
    if (most == 0 || most >= (size_t)entry->group)
        return;
    GPUARR_DEBUG("kernel %s allows only %zu work-items in a group", entry->name, most);
    queue->largest_group = gpuarr_least(queue->largest_group, (int64_t)most);
}

gpuarr_status gpuarr_cl_launch(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                               const gpuarr_cl_args *args, int64_t groups)
{
    gpuarr_cl_kernel *entry = find_entry(queue, source, args);
    if (!entry)
        return gpuarr_failure();
    GPUARR_TRY(gpuarr_cl_check(queue->device, "clSetKernelArg", update_args(entry, args, groups)));

    const int64_t widest = (queue->device->is_pocl ? NARROW_GRID : WIDE_GRID) / source->group;
    const int64_t lines = gpuarr_div_up(groups, widest);
    const int64_t planes = gpuarr_div_up(lines, NARROW_GRID);
    const size_t local[] = {(size_t)source->group, 1, 1};
    const size_t global[] = {(size_t)(gpuarr_div_up(groups, lines) * source->group),
                             (size_t)gpuarr_div_up(lines, planes), (size_t)planes};
    const cl_int code =
        clEnqueueNDRangeKernel(queue->commands, entry->kernel, lines > 1 ? 3 : 1, NULL, global,
                               local, 0, NULL, gpuarr_cl_watch_kernel(queue, source->name));
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES)
        heed_limit(queue, entry);
    GPUARR_TRY(gpuarr_cl_check(queue->device, "clEnqueueNDRangeKernel", code));
    return gpuarr_cl_submit(queue);
}

void gpuarr_cl_release_kernels(gpuarr_backend *backend)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    for (int i = 0; i < GPUARR_CL_KERNEL_BUCKETS; i++)
        while (queue->kernels[i])
            release_kernel(queue, &queue->kernels[i]);
}
