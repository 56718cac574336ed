/* Drivers answer a launch that is too large with a bare code, or by ending the process, so sizes
 * are checked here first. */
#include "opencl/invoke.h"

#include <inttypes.h>

#include "base/arith.h"
#include "ir/layout.h"
#include "opencl/describe.h"
#include "opencl/launch.h"
#include "opencl/transfer.h"

/* A kernel that has all its arguments but the arrays, and the work-group to launch it with. */
typedef struct prepared {
    cl_kernel kernel;
    size_t local[GPUARR_MAX_GRID_RANK]; /* all 0 to leave it to the driver */
} prepared;

static void render(gpuarr_text *text, const void *source)
{
    gpuarr_text_put(text, ((const gpuarr_source *)source)->text);
}

static cl_kernel find_kernel(gpuarr_cl_queue *queue, const gpuarr_source *source, const char *name)
{
    const gpuarr_cl_source bare = {
        .name = name,
        .is_users = true,
        .is_bare = true,
        .options = source->options,
        .key = source->hash,
        .render = render,
        .variant = source,
    };
    return gpuarr_cl_find_kernel(queue, &bare, NULL);
}

gpuarr_status gpuarr_cl_build_source(gpuarr_cl_queue *queue, gpuarr_source *source)
{
    const gpuarr_signature *list = NULL;
    GPUARR_TRY(gpuarr_cl_signatures(queue, source, &list));
    if (!list)
        return GPUARR_FAIL(GPUARR_ERROR_BUILD, "%s has no kernel", source->name);
    for (; list; list = list->next)
        if (!find_kernel(queue, source, list->name))
            return gpuarr_failure();
    return GPUARR_OK;
}

/* The arguments were checked for one device, and macros can give another other parameters. */
static gpuarr_status check_signature(gpuarr_cl_queue *queue, const gpuarr_invocation *invocation)
{
    gpuarr_source *source = invocation->kernel->source;
    const gpuarr_signature *checked = invocation->signature;
    const gpuarr_signature *here = NULL;
    if (source->signatures)
        return GPUARR_OK;
    GPUARR_TRY(gpuarr_cl_signatures(queue, source, &here));
    if (!(here = gpuarr_find_signature(here, source->name, checked->name)))
        return gpuarr_failure();
    bool is_same = here->count == checked->count;
    for (int i = 0; is_same && i < here->count; i++)
        is_same = here->parameters[i].passing == checked->parameters[i].passing &&
                  here->parameters[i].type == checked->parameters[i].type;
    return is_same ? GPUARR_OK
                   : GPUARR_FAIL(GPUARR_ERROR_TYPE, "the kernel has other parameters on %s",
                                 queue->device->info.name);
}

static gpuarr_status ask(const gpuarr_cl_device *device, cl_kernel kernel,
                         cl_kernel_work_group_info what, size_t bytes, void *answer)
{
    return gpuarr_cl_check(device, "clGetKernelWorkGroupInfo",
                           clGetKernelWorkGroupInfo(kernel, device->id, what, bytes, answer, NULL));
}

static gpuarr_status choose_group(const gpuarr_cl_device *device,
                                  const gpuarr_invocation *invocation, prepared *ready)
{
    size_t required[GPUARR_MAX_GRID_RANK] = {0};
    GPUARR_TRY(
        ask(device, ready->kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required));
    const bool is_given = invocation->local[0] > 0;
    for (int axis = 0; axis < GPUARR_MAX_GRID_RANK; axis++) {
        ready->local[axis] = is_given ? (size_t)invocation->local[axis] : required[axis];
        if (required[0] > 0 && (ready->local[axis] != required[axis] ||
                                (size_t)invocation->global[axis] % required[axis] != 0))
            return GPUARR_FAIL(
                GPUARR_ERROR_SHAPE,
                "the kernel requires work-groups of (%zu, %zu, %zu), which %s size %s does not fit",
                required[0], required[1], required[2], is_given ? "local" : "global",
                gpuarr_shape_text(invocation->rank,
                                  is_given ? invocation->local : invocation->global)
                    .text);
    }
    const size_t items = ready->local[0] * ready->local[1] * ready->local[2];
    /* NVIDIA's driver answers 256 for kernels that it launches with 1024. */
    size_t most = (size_t)device->largest_group;
    if (items > 0 && !device->is_nvidia)
        GPUARR_TRY(ask(device, ready->kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most));
    if (items > most)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "a work-group has %zu work-items, but %s allows the kernel %zu", items,
                           device->info.name, most);
    return GPUARR_OK;
}

static gpuarr_status set_argument(const gpuarr_cl_device *device, cl_kernel kernel, int index,
                                  size_t bytes, const void *value)
{
    return gpuarr_cl_check(device, "clSetKernelArg",
                           clSetKernelArg(kernel, (cl_uint)index, bytes, value));
}

static gpuarr_status set_local_memory(const gpuarr_cl_device *device,
                                      const gpuarr_invocation *invocation, cl_kernel kernel)
{
    cl_ulong given = 0;
    for (int i = 0; i < invocation->signature->count; i++) {
        const size_t bytes = invocation->arguments[i].bytes;
        if (invocation->signature->parameters[i].passing != GPUARR_PASS_LOCAL)
            continue;
        given += bytes;
        if (given <= (cl_ulong)device->local_memory)
            GPUARR_TRY(set_argument(device, kernel, i, bytes, NULL));
    }
    cl_ulong all = given;
    if (given > 0 && given <= (cl_ulong)device->local_memory)
        GPUARR_TRY(ask(device, kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof all, &all));
    if (all > (cl_ulong)device->local_memory)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "a work-group takes %" PRIu64
                           " bytes of local memory, but %s has %" PRId64,
                           (uint64_t)all, device->info.name, device->local_memory);
    return GPUARR_OK;
}

static gpuarr_status prepare(gpuarr_cl_queue *queue, const gpuarr_invocation *invocation,
                             prepared *ready)
{
    GPUARR_TRY(check_signature(queue, invocation));
    ready->kernel = find_kernel(queue, invocation->kernel->source, invocation->kernel->name);
    if (!ready->kernel)
        return gpuarr_failure();
    GPUARR_TRY(choose_group(queue->device, invocation, ready));
    return set_local_memory(queue->device, invocation, ready->kernel);
}

gpuarr_status gpuarr_cl_prepare(gpuarr_cl_queue *queue, const gpuarr_invocation *invocation)
{
    prepared ready;
    return prepare(queue, invocation, &ready);
}

static gpuarr_status set_array(gpuarr_cl_queue *queue, cl_kernel kernel, int index,
                               const gpuarr_argument *array, void *const *inputs,
                               void *const *outputs)
{
    cl_mem input = array->input >= 0 ? inputs[array->input] : NULL;
    cl_mem memory = array->output >= 0 ? outputs[array->output] : input;
    if (input && input != memory)
        GPUARR_TRY(gpuarr_cl_copy(queue, memory, input, array->bytes));
    return set_argument(queue->device, kernel, index, sizeof(cl_mem), &memory);
}

gpuarr_status gpuarr_cl_invoke(gpuarr_cl_queue *queue, const gpuarr_invocation *invocation,
                               void *const *inputs, void *const *outputs)
{
    prepared ready;
    GPUARR_TRY(prepare(queue, invocation, &ready));
    for (int i = 0; i < invocation->signature->count; i++) {
        const gpuarr_argument *argument = &invocation->arguments[i];
        const gpuarr_passing passing = invocation->signature->parameters[i].passing;
        if (passing == GPUARR_PASS_NUMBER)
            GPUARR_TRY(
                set_argument(queue->device, ready.kernel, i, argument->bytes, &argument->number));
        else if (passing != GPUARR_PASS_LOCAL)
            GPUARR_TRY(set_array(queue, ready.kernel, i, argument, inputs, outputs));
    }
    size_t global[GPUARR_MAX_GRID_RANK];
    for (int axis = 0; axis < GPUARR_MAX_GRID_RANK; axis++)
        global[axis] = (size_t)invocation->global[axis];
    GPUARR_TRY(gpuarr_cl_check(
        queue->device, "clEnqueueNDRangeKernel",
        clEnqueueNDRangeKernel(queue->commands, ready.kernel, (cl_uint)invocation->rank, NULL,
                               global, ready.local[0] > 0 ? ready.local : NULL, 0, NULL, NULL)));
    return gpuarr_cl_submit(queue);
}
