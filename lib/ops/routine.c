/* An operand that cannot be read as it lies is copied by a cast, into which its work fuses. */
#include "ops/routine.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

bool gpuarr_give_operand(gpuarr_node *node, gpuarr_node *operand)
{
    if (!operand)
        return false;
    gpuarr_node_add_operand(node, operand);
    gpuarr_node_release(operand);
    return true;
}

static gpuarr_node *dense_operand(gpuarr_context *ctx, gpuarr_node *node, gpuarr_dtype dtype)
{
    const bool will_do =
        node->dtype == dtype && node->kind != GPUARR_NODE_CONSTANT && gpuarr_node_is_dense(node);
    return will_do ? gpuarr_node_retain(node) : gpuarr_node_cast(ctx, node, dtype);
}

gpuarr_node *gpuarr_whole_operand(gpuarr_context *ctx, gpuarr_node *node)
{
    return gpuarr_node_source(node)->size == node->size ? dense_operand(ctx, node, node->dtype)
                                                        : gpuarr_node_cast(ctx, node, node->dtype);
}

/* A constant has no memory to read, so one element of it is stored. */
gpuarr_node *gpuarr_strided_operand(gpuarr_context *ctx, gpuarr_node *node,
                                    const gpuarr_layout *layout)
{
    if (node->kind != GPUARR_NODE_CONSTANT)
        return gpuarr_node_view(node, layout);
    gpuarr_layout repeated = {0};
    gpuarr_layout_broadcast(&repeated, layout->rank, layout->shape);
    gpuarr_node *value = gpuarr_node_constant(ctx, node->value, node->dtype, 0, NULL);
    gpuarr_node *stored = value ? gpuarr_node_cast(ctx, value, node->dtype) : NULL;
    gpuarr_node *view = stored ? gpuarr_node_view(stored, &repeated) : NULL;
    gpuarr_node_release(stored);
    gpuarr_node_release(value);
    return view;
}

gpuarr_node *gpuarr_complete_routine(gpuarr_node *node, const void *details, size_t bytes,
                                     gpuarr_dtype dtype, int count, const gpuarr *const *operands)
{
    if (!node || node->size == 0)
        return node;
    node->details = gpuarr_malloc(bytes);
    node->release_details = free;
    bool is_good = node->details && memcpy(node->details, details, bytes);
    for (int i = 0; is_good && i < count; i++)
        is_good = gpuarr_give_operand(node, dense_operand(node->ctx, operands[i]->node, dtype));
    if (is_good)
        return node;
    gpuarr_node_release(node);
    return NULL;
}

void gpuarr_locate_operands(const gpuarr_node *node, gpuarr_storage **storages, int64_t *offsets)
{
    for (int i = 0; i < node->operand_count; i++) {
        const gpuarr_node *operand = node->operands[i];
        storages[i] = gpuarr_operand_storage(node, i);
        offsets[i] = operand->kind == GPUARR_NODE_VIEW ? operand->offset : 0;
    }
}
