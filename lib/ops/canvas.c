/* Regions of nodes, to read and to write. */
#include "ops/canvas.h"

#include <gpuarr/shape.h>

#include "base/arith.h"

void gpuarr_whole_region(gpuarr_region *region, const gpuarr_node *node)
{
    for (int axis = 0; axis < node->rank; axis++) {
        region->start[axis] = 0;
        region->step[axis] = 1;
        region->count[axis] = node->shape[axis];
    }
}

static int64_t clip_bound(int64_t bound, int64_t omitted, int64_t extent, bool backwards)
{
    if (bound == GPUARR_NONE)
        return omitted;
    return gpuarr_clamp(bound < 0 ? bound + extent : bound, backwards ? -1 : 0, extent - backwards);
}

void gpuarr_narrow_region(gpuarr_region *region, int axis, int64_t start, int64_t stop,
                          int64_t step)
{
    step = step == GPUARR_NONE ? 1 : step;
    const int64_t extent = region->count[axis];
    const bool backwards = step < 0;
    start = clip_bound(start, backwards ? extent - 1 : 0, extent, backwards);
    stop = clip_bound(stop, backwards ? -1 : extent, extent, backwards);
    const int64_t count = gpuarr_div_up(gpuarr_most(backwards ? start - stop : stop - start, 0),
                                        backwards ? -step : step);
    region->start[axis] = count > 0 ? start : 0;
    region->step[axis] = count > 1 ? step : 1;
    region->count[axis] = count;
}

gpuarr_node *gpuarr_region_view(gpuarr_node *node, const gpuarr_region *region)
{
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, node->rank, node->shape);
    for (int axis = 0; axis < layout.rank; axis++) {
        layout.offset += region->start[axis] * layout.strides[axis];
        layout.strides[axis] *= region->step[axis];
        layout.shape[axis] = region->count[axis];
    }
    return gpuarr_node_view(node, &layout);
}

gpuarr_node *gpuarr_reshaped(gpuarr_node *node, int rank, const int64_t *shape)
{
    if (!node)
        return NULL;
    if (gpuarr_shape_equal(node->rank, node->shape, rank, shape))
        return gpuarr_node_retain(node);
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, rank, shape);
    return gpuarr_node_view(node, &layout);
}

static gpuarr_node *spread(gpuarr_node *value, gpuarr_layout *layout, const gpuarr_node *target,
                           const int64_t *shape)
{
    const int rank = target->rank;
    const gpuarr_dtype dtype = target->dtype;
    if (value->kind == GPUARR_NODE_CONSTANT)
        return gpuarr_node_constant(target->ctx ? target->ctx : value->ctx,
                                    gpuarr_value_cast(value->value, value->dtype, dtype), dtype,
                                    rank, shape);
    if (gpuarr_shape_equal(value->rank, value->shape, rank, shape))
        return gpuarr_node_retain(value);
    gpuarr_layout_broadcast(layout, rank, shape);
    return gpuarr_node_view(value, layout);
}

gpuarr_node *gpuarr_filling(const char *operation, gpuarr_node *value, const gpuarr_node *target,
                            const int64_t *shape)
{
    const int rank = target->rank;
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, value->rank, value->shape);
    while (layout.rank > rank && layout.shape[0] == 1)
        gpuarr_layout_drop_axis(&layout, 0);
    if (!gpuarr_shape_broadcasts_to(layout.rank, layout.shape, rank, shape))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "%s: a value of shape %s does not broadcast to %s", operation,
                                GPUARR_SHAPE_OF(value), gpuarr_shape_text(rank, shape).text);
    if (gpuarr_check_shape(operation, value->dtype, rank, shape) != GPUARR_OK ||
        (value->weak &&
         gpuarr_check_fits(operation, value->value, value->dtype, target->dtype) != GPUARR_OK))
        return NULL;
    gpuarr_node *filling = spread(value, &layout, target, shape);
    if (!filling)
        gpuarr_blame(operation);
    return filling;
}

gpuarr_node *gpuarr_canvas(gpuarr_context *ctx, gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    return gpuarr_node_constant(ctx, (gpuarr_value){0}, dtype, rank, shape);
}

gpuarr_node *gpuarr_paint(gpuarr_node *canvas, const gpuarr_region *region, gpuarr_node *value)
{
    gpuarr_node *node = canvas && value ? gpuarr_node_place(canvas, region, value, true) : NULL;
    gpuarr_node_release(canvas);
    gpuarr_node_release(value);
    return node;
}
