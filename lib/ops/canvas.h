/* Making an array region by region. Each is one kernel, into which the pending work of its elements
 * fuses, and all of them write the same buffer. */
#ifndef GPUARR_OPS_CANVAS_H
#define GPUARR_OPS_CANVAS_H

#include "ops/check.h"

void gpuarr_whole_region(gpuarr_region *region, const gpuarr_node *node);

/* Narrows an axis that is whole so far, as gpuarr_slice_axis does. The step is not 0. */
void gpuarr_narrow_region(gpuarr_region *region, int axis, int64_t start, int64_t stop,
                          int64_t step);

/* The elements of a region. Here a step may be 0, which repeats one index. */
gpuarr_node *gpuarr_region_view(gpuarr_node *node, const gpuarr_region *region);

/* The elements of a node in another shape. NULL and an error on failure, or if `node` is NULL. */
gpuarr_node *gpuarr_reshaped(gpuarr_node *node, int rank, const int64_t *shape);

/* `value` as assignment to a part of `target` with `shape` takes it: broadcast, less any leading
 * axes of extent 1 that the shape lacks. A constant is cast at once. Fails in the name of
 * `operation`. */
gpuarr_node *gpuarr_filling(const char *operation, gpuarr_node *value, const gpuarr_node *target,
                            const int64_t *shape);

/* An array whose every element is yet to be painted. The shape has passed gpuarr_check_shape. */
gpuarr_node *gpuarr_canvas(gpuarr_context *ctx, gpuarr_dtype dtype, int rank, const int64_t *shape);

/* `canvas` with `value` in a region. This takes over both references, and passes on a NULL. The
 * first region decides where the whole array is kept, so it should be the largest. */
gpuarr_node *gpuarr_paint(gpuarr_node *canvas, const gpuarr_region *region, gpuarr_node *value);

#endif
