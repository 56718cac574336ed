/* Giving a routine operands that its back ends can read, and finding them when it runs. */
#ifndef GPUARR_OPS_ROUTINE_H
#define GPUARR_OPS_ROUTINE_H

#include "graph/handle.h"

/* Gives a routine a copy of its details, and its operands as dense arrays of `dtype`, each of which
 * may begin anywhere in its storage. This takes over the node, which may be NULL, and returns it;
 * or NULL and an error. */
gpuarr_node *gpuarr_complete_routine(gpuarr_node *node, const void *details, size_t bytes,
                                     gpuarr_dtype dtype, int count, const gpuarr *const *operands);

/* Takes over a reference to `operand`. False for NULL. */
bool gpuarr_give_operand(gpuarr_node *node, gpuarr_node *operand);

/* A node whose source will be stored with these elements, in order, and no others. This and the
 * next return a reference, or NULL and an error. */
gpuarr_node *gpuarr_whole_operand(gpuarr_context *ctx, gpuarr_node *node);

/* As gpuarr_node_view, but the source will be stored even if `node` is a constant. */
gpuarr_node *gpuarr_strided_operand(gpuarr_context *ctx, gpuarr_node *node,
                                    const gpuarr_layout *layout);

/* Where an operand's elements are, once the routine runs. */
static inline gpuarr_storage *gpuarr_operand_storage(const gpuarr_node *node, int operand)
{
    return &gpuarr_node_source(node->operands[operand])->storage;
}

/* The same for every operand, with the position of its first element there. */
void gpuarr_locate_operands(const gpuarr_node *node, gpuarr_storage **storages, int64_t *offsets);

#endif
