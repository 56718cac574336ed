/* A node has one value, and a launch may have several. So the launch is a node that no handle
 * names, which keeps its outputs aside, and each output is a node that takes one of them over:
 *
 *     x --+                +-- output 0 -- the handle y
 *         +---- launch ----+
 *     y --+                +-- output 1 -- the handle z
 */
#include "ops/launch_nodes.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "graph/evaluate.h"
#include "graph/record.h"
#include "opencl/invoke.h"
#include "ops/map.h"
#include "ops/routine.h"
#include "runtime/dispatch.h"

typedef struct launch_output {
    gpuarr_storage storage;
    int input;       /* that it starts from, or -1 */
    bool is_scratch; /* it is the copy of an input that the kernel is allowed to write to */
} launch_output;

/* The launch node's details. The arguments follow the outputs. */
typedef struct launch {
    gpuarr_context *ctx;
    gpuarr_invocation invocation;
    int64_t size;
    bool doubles;
    int output_count;
    launch_output outputs[];
} launch;

static void invoke_on_host(const gpuarr_invocation *invocation, void *const *inputs,
                           void *const *outputs)
{
    void *pointers[GPUARR_MAX_ARGUMENTS];
    for (int i = 0; i < invocation->signature->count; i++) {
        gpuarr_argument *argument = &invocation->arguments[i];
        void *input = argument->input >= 0 ? inputs[argument->input] : NULL;
        pointers[i] = argument->output >= 0 ? outputs[argument->output] : input;
        if (input && input != pointers[i])
            memcpy(pointers[i], input, argument->bytes);
        if (invocation->signature->parameters[i].passing == GPUARR_PASS_NUMBER)
            pointers[i] = &argument->number;
    }
    const gpuarr_kernel *kernel = invocation->kernel;
    kernel->on_host(invocation->rank, invocation->global, pointers, kernel->user);
}

static gpuarr_status start(gpuarr_backend *backend, const gpuarr_work *work, void *const *inputs,
                           void *const *outputs)
{
    const launch *details = work->details;
    if (backend == details->ctx->host.backend)
        invoke_on_host(&details->invocation, inputs, outputs);
    else if (gpuarr_cl_invoke(gpuarr_cl_queue_of(backend), &details->invocation, inputs, outputs) !=
             GPUARR_OK)
        return gpuarr_blame(work->name);
    return GPUARR_OK;
}

static gpuarr_status run_launch(gpuarr_node *node)
{
    launch *details = node->details;
    const gpuarr_kernel *kernel = details->invocation.kernel;
    gpuarr_storage *inputs[GPUARR_MAX_ARRAYS];
    gpuarr_storage *outputs[GPUARR_MAX_ARRAYS];
    gpuarr_storage *donors[GPUARR_MAX_ARRAYS];
    for (int i = 0; i < node->operand_count; i++)
        inputs[i] = gpuarr_operand_storage(node, i);
    for (int k = 0; k < details->output_count; k++) {
        const int input = details->outputs[k].input;
        outputs[k] = &details->outputs[k].storage;
        donors[k] = input >= 0 && gpuarr_node_is_last_reader(node, input) ? inputs[input] : NULL;
    }
    const gpuarr_work work = {
        .name = kernel->name,
        .op_class = (gpuarr_class)kernel->op_class,
        .size = details->size,
        .doubles = details->doubles,
        .needs_device = !kernel->on_host,
        .start = start,
        .details = details,
        .input_count = node->operand_count,
        .output_count = details->output_count,
        .inputs = inputs,
        .outputs = outputs,
        .donors = donors,
    };
    GPUARR_TRY(gpuarr_dispatch(node->ctx, &work));
    for (int k = 0; k < details->output_count; k++)
        if (details->outputs[k].is_scratch)
            gpuarr_storage_release(node->ctx, outputs[k]);
    node->storage.absence = "is a launch, whose outputs are other nodes";
    return GPUARR_OK;
}

static void release_launch(void *argument)
{
    launch *details = argument;
    for (int k = 0; k < details->output_count; k++)
        gpuarr_storage_release(details->ctx, &details->outputs[k].storage);
    gpuarr_kernel_free(details->invocation.kernel);
    free(details);
}

/* An output's details are the storage that its launch keeps for it. */
static gpuarr_status take_output(gpuarr_node *node)
{
    gpuarr_storage_move(node->ctx, &node->storage, node->details);
    return GPUARR_OK;
}

static void leave_to_launch(void *storage)
{
    (void)storage;
}

/* The array of a use, unless there is none or it is empty. */
static gpuarr_node *array_of(gpuarr_use use)
{
    const gpuarr *a = use.written ? use.written : use.read;
    return a && a->node->size > 0 ? a->node : NULL;
}

static gpuarr_status add_argument(gpuarr_node *node, int index, gpuarr_use use)
{
    launch *details = node->details;
    gpuarr_argument *argument = &details->invocation.arguments[index];
    gpuarr_node *array = array_of(use);
    const gpuarr_parameter *parameter = &details->invocation.signature->parameters[index];
    const gpuarr_cl_type *type = parameter->type;
    details->doubles |= type && type->kind == GPUARR_KIND_FLOAT && type->size == sizeof(double);
    argument->input = argument->output = -1;
    if (!array)
        return GPUARR_OK;
    argument->bytes = (size_t)array->storage.bytes;
    details->size = gpuarr_most(details->size, array->size);
    if (use.read) {
        argument->input = node->operand_count;
        if (!gpuarr_give_operand(node, gpuarr_whole_operand(node->ctx, array)))
            return gpuarr_failure();
    }
    if (parameter->passing == GPUARR_PASS_WRITABLE) {
        argument->output = details->output_count++;
        launch_output *output = &details->outputs[argument->output];
        gpuarr_storage_init(&output->storage, array->storage.bytes);
        output->input = argument->input;
        output->is_scratch = !use.written;
    }
    return GPUARR_OK;
}

static gpuarr_node *new_launch(gpuarr_context *ctx, const gpuarr_invocation *invocation,
                               const gpuarr_use *uses)
{
    const int count = invocation->signature->count;
    int arrays = 0;
    int64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        const gpuarr_node *array = array_of(uses[i]);
        arrays += array != NULL;
        if (array && uses[i].written)
            bytes += gpuarr_least(array->storage.bytes, INT64_MAX / 4 / GPUARR_MAX_ARRAYS);
    }
    /* Its size stands for its outputs in the limits on laziness. */
    gpuarr_node *node = gpuarr_node_routine(ctx, run_launch, arrays, GPUARR_BOOL, 1, &bytes);
    const size_t argument_bytes = (size_t)count * sizeof(gpuarr_argument);
    launch *details = node ? gpuarr_malloc(sizeof *details +
                                           (size_t)arrays * sizeof(launch_output) + argument_bytes)
                           : NULL;
    if (!details) {
        gpuarr_node_release(node);
        return NULL;
    }
    *details = (launch){.ctx = ctx,
                        .invocation = *invocation,
                        .size = gpuarr_shape_size(invocation->rank, invocation->global)};
    details->invocation.arguments =
        memcpy(details->outputs + arrays, invocation->arguments, argument_bytes);
    invocation->kernel->references++;
    node->runs_once = true;
    node->details = details;
    node->release_details = release_launch;
    for (int i = 0; i < count; i++) {
        if (add_argument(node, i, uses[i]) != GPUARR_OK) {
            gpuarr_node_release(node);
            return NULL;
        }
    }
    return node;
}

/* Back ends rely on a boolean to be 0 or 1, and a kernel may write any byte. */
static gpuarr_node *as_truth(gpuarr_node *bytes)
{
    const gpuarr_map_call like = gpuarr_map_over(bytes, GPUARR_BOOL);
    return gpuarr_map_like(
        &like, GPUARR_OP_NOT_EQUAL, bytes,
        gpuarr_node_constant(NULL, (gpuarr_value){.i64 = 0}, GPUARR_BOOL, 0, NULL));
}

static gpuarr_node *new_output(gpuarr_node *of, int index, const gpuarr_node *like)
{
    launch *details = of->details;
    gpuarr_node *node =
        gpuarr_node_routine(of->ctx, take_output, 1, like->dtype, like->rank, like->shape);
    if (!node)
        return NULL;
    node->details = &details->outputs[details->invocation.arguments[index].output].storage;
    node->release_details = leave_to_launch;
    node->runs_once = true;
    gpuarr_node_add_operand(node, of);
    return like->dtype == GPUARR_BOOL ? as_truth(node) : node;
}

gpuarr_status gpuarr_add_launch(gpuarr_context *ctx, const gpuarr_invocation *invocation,
                                const gpuarr_use *uses)
{
    gpuarr *handles[GPUARR_MAX_ARRAYS];
    gpuarr_node *values[GPUARR_MAX_ARRAYS];
    int places[GPUARR_MAX_ARRAYS];
    int count = 0;
    for (int i = 0; i < invocation->signature->count; i++) {
        if (uses[i].written && array_of(uses[i])) {
            GPUARR_TRY(gpuarr_finish_last_write(uses[i].written));
            handles[count] = uses[i].written;
            places[count++] = i;
        }
    }
    if (count == 0)
        return GPUARR_OK;

    /* The caller tells the tapes of the launch as a whole. */
    gpuarr_primitive_begin();
    gpuarr_node *node = new_launch(ctx, invocation, uses);
    gpuarr_primitive_end(NULL, NULL);
    bool is_good = node && gpuarr_curb_laziness(node) == GPUARR_OK;
    for (int k = 0; k < count; k++) {
        values[k] = is_good ? new_output(node, places[k], handles[k]->node) : NULL;
        is_good = values[k] != NULL;
    }
    for (int k = 0; k < count; k++) {
        if (is_good)
            gpuarr_write_handle(handles[k], values[k]);
        gpuarr_node_release(values[k]);
    }
    gpuarr_node_release(node);
    return is_good ? GPUARR_OK : gpuarr_failure();
}
