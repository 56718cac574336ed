/* Softmax, layer normalisation and their like are all found by this one rule. */
#include "graph/fold.h"

#include <stdlib.h>

enum {
    FURTHEST_FOLD = 6,  /* steps back that are searched for one */
    UNCACHED = 1 << 20, /* elements */
    LONG_COLUMN = 64,
    LINE = 16 /* of float32, in a cache line */
};

static bool reduces_last_axes(const gpuarr_node *node)
{
    const uint64_t kept = node->axes ? (node->axes & -node->axes) - 1 : 0;
    return node->axes && (node->axes | kept) == (UINT64_C(1) << node->operands[0]->rank) - 1;
}

static bool leads_to_own_row(const gpuarr_layout *map, uint32_t axes)
{
    int64_t stride = 1;
    for (int axis = map->rank - 1; axis >= 0; axis--) {
        const bool is_reduced = axes >> axis & 1;
        if (map->shape[axis] > 1 && map->strides[axis] != (is_reduced ? 0 : stride))
            return false;
        stride *= is_reduced ? 1 : map->shape[axis];
    }
    return map->offset == 0;
}

/* The first operand that is still to be computed and has `size` elements, or NULL. */
static const gpuarr_node *pending_operand(const gpuarr_node *node, int64_t size)
{
    for (int i = 0; i < node->operand_count; i++) {
        const gpuarr_node *source = gpuarr_node_source(node->operands[i]);
        if (source->operand_count > 0 && source->size == size)
            return source;
    }
    return NULL;
}

static bool has_long_columns_as_rows(const gpuarr_node *view)
{
    const int last = view->rank - 1;
    return view->kind == GPUARR_NODE_VIEW && view->size >= UNCACHED &&
           view->shape[last] >= LONG_COLUMN && llabs(view->shape[view->rank + last]) >= LINE;
}

/* A fold would take a cache line for each element of a transposed array. Separate passes do not. */
static bool reads_columns(const gpuarr_node *node)
{
    const int64_t size = node->operands[0]->size;
    for (int back = 0; node && node->kind != GPUARR_NODE_ROUTINE && back < FURTHEST_FOLD; back++) {
        for (int i = 0; i < node->operand_count; i++)
            if (has_long_columns_as_rows(node->operands[i]))
                return true;
        node = pending_operand(node, size);
    }
    return false;
}

bool gpuarr_can_fold(const gpuarr_plan *plan, const gpuarr_planned_kernel *kernel,
                     const gpuarr_node *node, int map)
{
    if (node->kind != GPUARR_NODE_REDUCE || gpuarr_node_is_stored(node) || map == GPUARR_SAME_PLACE)
        return false;
    const gpuarr_node *space = kernel->space;
    const gpuarr_node *operand = node->operands[0];
    const int64_t length = operand->size / node->size;
    return (!gpuarr_kernel_reduces(kernel) || kernel->axes == node->axes) && length > 1 &&
           length <= GPUARR_LONGEST_FOLD && reduces_last_axes(node) &&
           gpuarr_shape_equal(space->rank, space->shape, operand->rank, operand->shape) &&
           leads_to_own_row(&plan->maps.items[map], node->axes) && !reads_columns(node);
}

bool gpuarr_follows_fold(const gpuarr_plan *plan, const gpuarr_planned_kernel *kernel,
                         const gpuarr_node *node, int map)
{
    for (int back = 0; node && node->kind == GPUARR_NODE_MAP && back < FURTHEST_FOLD; back++)
        node = pending_operand(node, node->size);
    return node && gpuarr_can_fold(plan, kernel, node, map);
}
