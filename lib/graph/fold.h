/* When a reduction can be folded into the kernel that reads it, which then goes row by row. */
#ifndef GPUARR_GRAPH_FOLD_H
#define GPUARR_GRAPH_FOLD_H

#include "graph/plan.h"

/* Whether `node` reduces the short rows of a kernel's space, and `map` leads from each point to the
 * result for its own row, as in x - max(x, axis=-1, keepdims=True). */
bool gpuarr_can_fold(const gpuarr_plan *plan, const gpuarr_planned_kernel *kernel,
                     const gpuarr_node *node, int map);

/* Whether `node` is a few element-wise steps after such a reduction, as a row sum's log is. */
bool gpuarr_follows_fold(const gpuarr_plan *plan, const gpuarr_planned_kernel *kernel,
                         const gpuarr_node *node, int map);

#endif
