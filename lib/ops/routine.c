/* An operand that is not dense, or is of another type, is copied by a cast. */
#include "ops/routine.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

gpuarr_node *gpuarr_complete_routine(gpuarr_node *node, const void *details, size_t bytes,
                                     gpuarr_dtype dtype, int count, const gpuarr *const *operands)
{
    if (!node || node->size == 0)
        return node;
    node->details = gpuarr_malloc(bytes);
    node->release_details = free;
    bool is_good = node->details && memcpy(node->details, details, bytes);
    for (int i = 0; is_good && i < count; i++) {
        gpuarr_node *given = operands[i]->node;
        gpuarr_layout layout;
        gpuarr_node_layout(given, &layout);
        const bool will_do = given->dtype == dtype && given->kind != GPUARR_NODE_CONSTANT &&
                             gpuarr_layout_is_dense(&layout);
        gpuarr_node *dense =
            will_do ? gpuarr_node_retain(given) : gpuarr_node_cast(node->ctx, given, dtype);
        is_good = dense != NULL;
        if (dense)
            gpuarr_node_add_operand(node, dense);
        gpuarr_node_release(dense);
    }
    if (is_good)
        return node;
    gpuarr_node_release(node);
    return NULL;
}
