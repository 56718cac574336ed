/* The node for an array with a region replaced. */
#include <stdlib.h>

#include "base/error.h"
#include "graph/record.h"

static bool is_whole(const gpuarr_node *base, const gpuarr_region *region)
{
    for (int axis = 0; axis < base->rank; axis++)
        if (region->count[axis] != base->shape[axis] ||
            (region->count[axis] > 1 && region->step[axis] != 1))
            return false;
    return true;
}

static gpuarr_node *place(gpuarr_context *ctx, gpuarr_node *base, const gpuarr_region *region,
                          gpuarr_node *value, gpuarr_rest rest, bool is_painted)
{
    gpuarr_placing *placing = gpuarr_malloc(sizeof *placing);
    gpuarr_node *node =
        placing ? gpuarr_node_new(ctx, GPUARR_NODE_PLACE, base->dtype, base->rank, base->shape)
                : NULL;
    if (!node) {
        free(placing);
        return NULL;
    }
    *placing =
        (gpuarr_placing){node->dtype, node->rank, node->shape, *region, rest, {0}, is_painted};
    if (rest == GPUARR_REST_FILLED)
        placing->filling = base->value;
    node->details = placing;
    node->release_details = free;
    gpuarr_node_add_operand(node, value);
    gpuarr_node_add_operand(node, base);
    return node;
}

gpuarr_node *gpuarr_node_place(gpuarr_node *base, const gpuarr_region *region, gpuarr_node *value,
                               bool is_blank)
{
    if (value->size == 0)
        return gpuarr_node_retain(base);
    gpuarr_context *ctx = base->ctx ? base->ctx : value->ctx;
    if (!ctx && !(ctx = gpuarr_default_context()))
        return NULL;
    if (is_whole(base, region))
        return gpuarr_node_cast(ctx, value, base->dtype);
    const gpuarr_rest rest = base->kind != GPUARR_NODE_CONSTANT ? GPUARR_REST_COPIED
                             : is_blank                         ? GPUARR_REST_BLANK
                                                                : GPUARR_REST_FILLED;

    /* A view is made dense first, and that copy is then updated in place. */
    gpuarr_node *dense = base->kind == GPUARR_NODE_VIEW ? gpuarr_node_cast(ctx, base, base->dtype)
                                                        : gpuarr_node_retain(base);
    gpuarr_node *node = dense ? place(ctx, dense, region, value, rest, is_blank) : NULL;
    gpuarr_node_release(dense);
    return gpuarr_reported(node, is_blank ? GPUARR_EVENT_PAINT : GPUARR_EVENT_PLACE, NULL, region,
                           sizeof *region);
}
