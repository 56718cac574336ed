/* Routines whose back ends read dense arrays, each of which may begin anywhere in its storage. */
#ifndef GPUARR_OPS_ROUTINE_H
#define GPUARR_OPS_ROUTINE_H

#include "graph/handle.h"

/* Gives a routine a copy of its details, and its operands as dense arrays of `dtype`. This takes
 * over the node, which may be NULL, and returns it; or NULL and an error. */
gpuarr_node *gpuarr_complete_routine(gpuarr_node *node, const void *details, size_t bytes,
                                     gpuarr_dtype dtype, int count, const gpuarr *const *operands);

/* Where the elements of such an operand are, once the routine runs. */
static inline gpuarr_storage *gpuarr_operand_storage(const gpuarr_node *node, int operand)
{
    return &gpuarr_node_source(node->operands[operand])->storage;
}

static inline int64_t gpuarr_operand_offset(const gpuarr_node *node, int operand)
{
    const gpuarr_node *given = node->operands[operand];
    return given->kind == GPUARR_NODE_VIEW ? given->offset : 0;
}

#endif
