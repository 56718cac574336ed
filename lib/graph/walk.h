/* Walking the pending part of a graph, without recursion. The context must be locked. */
#ifndef GPUARR_GRAPH_WALK_H
#define GPUARR_GRAPH_WALK_H

#include "base/list.h"
#include "graph/node.h"

/* The nodes that some roots need, each after its operands. Views are passed through, constants are
 * left out unless they are roots, and the walk ends at stored nodes, which it includes. */
typedef struct gpuarr_walk {
    int64_t first_mark;
    GPUARR_LIST(gpuarr_node *, 32) nodes;
} gpuarr_walk;

/* The caller frees the list, even if this fails. */
gpuarr_status gpuarr_walk_from(gpuarr_walk *walk, gpuarr_context *ctx, int count,
                               gpuarr_node *const *roots);

/* Where a node is in the list, until the next walk. */
static inline int gpuarr_walk_place(const gpuarr_walk *walk, const gpuarr_node *node)
{
    return (int)(node->mark - walk->first_mark);
}

#endif
