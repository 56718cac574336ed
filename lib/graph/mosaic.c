/* The pieces must be kernels that run one after another, so all that they read is stored. */
#include "graph/mosaic.h"

#include "ir/mosaic.h"
#include "runtime/dispatch.h"

enum {
    LARGEST = 1 << 21 /* elements, which take a GPU as long to copy as a launch does */
};

static bool begins_one(const gpuarr_node *node)
{
    return node->kind == GPUARR_NODE_PLACE && node->size <= LARGEST &&
           ((const gpuarr_placing *)node->details)->rest == GPUARR_REST_BLANK;
}

/* Whether nothing but `node` will ever want `before`. */
static bool continues(const gpuarr_plan *plan, const gpuarr_node *before, const gpuarr_node *node)
{
    return node->kind == GPUARR_NODE_PLACE && node->operands[1] == before &&
           ((const gpuarr_placing *)node->details)->is_painted && before->references == 1 &&
           !gpuarr_plan_visit(plan, before)->is_root &&
           gpuarr_is_placed_alike(before->force, node->force);
}

static gpuarr_status start(gpuarr_backend *backend, const gpuarr_work *work, void *const *inputs,
                           void *const *outputs)
{
    return backend->ops->mosaic(backend, work->details, inputs, outputs);
}

int gpuarr_run_mosaic(const gpuarr_plan *plan, int first, gpuarr_lowered *lowered)
{
    const gpuarr_planned_kernel *kernels = plan->kernels.items;
    const gpuarr_node *node = kernels[first].leader;
    if (!begins_one(node))
        return 0;
    gpuarr_mosaic mosaic = {.dtype = node->dtype};
    gpuarr_storage *inputs[GPUARR_MOST_PIECES];
    gpuarr_storage *output = NULL;
    for (int i = first;
         i >= 0 && (i == first || continues(plan, kernels[i + 1].leader, kernels[i].leader)); i--) {
        gpuarr_lower(plan, i, lowered);
        if (lowered->sources[0]->size > INT32_MAX || !gpuarr_mosaic_add(&mosaic, &lowered->program))
            break;
        inputs[mosaic.count - 1] = lowered->inputs[0];
        output = lowered->outputs[0];
    }
    if (mosaic.count < 2)
        return 0;

    const gpuarr_work work = {.name = "place",
                              .op_class = GPUARR_CLASS_ELEMENTWISE,
                              .size = node->size,
                              .doubles = gpuarr_needs_doubles(node->dtype),
                              .start = start,
                              .details = &mosaic,
                              .input_count = mosaic.count,
                              .output_count = 1,
                              .inputs = inputs,
                              .outputs = &output};
    /* One at a time they need less memory, and a failure of any other kind will come again. */
    gpuarr_error before;
    gpuarr_save_error(&before);
    const gpuarr_status status = gpuarr_dispatch(node->ctx, &work);
    gpuarr_restore_error(&before);
    return status == GPUARR_OK ? mosaic.count : 0;
}
