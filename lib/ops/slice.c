/* Reading and writing slices. */
#include <gpuarr/shape.h>

#include <inttypes.h>

#include "graph/evaluate.h"
#include "ops/canvas.h"

static gpuarr_status narrow(const char *operation, gpuarr_region *region, int axis, int64_t start,
                            int64_t stop, int64_t step)
{
    if (step == 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the step on axis %d is 0", operation, axis);
    gpuarr_narrow_region(region, axis, start, stop, step);
    return GPUARR_OK;
}

static gpuarr_status select_axes(const char *operation, const gpuarr *a, int naxes,
                                 const int64_t *start, const int64_t *stop, const int64_t *step,
                                 gpuarr_region *region)
{
    if (!a)
        return gpuarr_pass_error(operation);
    if (naxes < 0 || naxes > a->node->rank)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: shape %s does not have %d axes", operation,
                           GPUARR_SHAPE_OF(a->node), naxes);
    if (naxes > 0 && (!start || !stop || !step))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the starts, stops or steps are NULL",
                           operation);
    gpuarr_whole_region(region, a->node);
    for (int axis = 0; axis < naxes; axis++)
        GPUARR_TRY(narrow(operation, region, axis, start[axis], stop[axis], step[axis]));
    return GPUARR_OK;
}

static gpuarr_status select_axis(const char *operation, const gpuarr *a, int axis, int64_t start,
                                 int64_t stop, int64_t step, gpuarr_region *region)
{
    if (!a)
        return gpuarr_pass_error(operation);
    GPUARR_TRY(gpuarr_check_axis(operation, a->node, &axis));
    gpuarr_whole_region(region, a->node);
    return narrow(operation, region, axis, start, stop, step);
}

gpuarr *gpuarr_slice(const gpuarr *a, int naxes, const int64_t *start, const int64_t *stop,
                     const int64_t *step)
{
    gpuarr_region region;
    if (select_axes("slice", a, naxes, start, stop, step, &region) != GPUARR_OK)
        return NULL;
    return gpuarr_result("slice", gpuarr_region_view(a->node, &region));
}

gpuarr *gpuarr_slice_axis(const gpuarr *a, int axis, int64_t start, int64_t stop, int64_t step)
{
    gpuarr_region region;
    if (select_axis("slice", a, axis, start, stop, step, &region) != GPUARR_OK)
        return NULL;
    return gpuarr_result("slice", gpuarr_region_view(a->node, &region));
}

gpuarr *gpuarr_slice_at(const gpuarr *a, int axis, int64_t index)
{
    if (!a)
        return GPUARR_PASS_NULL("slice_at");
    if (gpuarr_check_axis("slice_at", a->node, &axis) != GPUARR_OK)
        return NULL;
    const int64_t extent = a->node->shape[axis];
    if (index < -extent || index >= extent)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "slice_at: %" PRId64 " is out of range for axis %d of shape %s",
                                index, axis, GPUARR_SHAPE_OF(a->node));
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, a->node->rank, a->node->shape);
    layout.offset = (index < 0 ? index + extent : index) * layout.strides[axis];
    gpuarr_layout_drop_axis(&layout, axis);
    return gpuarr_result("slice_at", gpuarr_node_view(a->node, &layout));
}

static gpuarr_status write_region(gpuarr *a, const gpuarr_region *region, const gpuarr *value)
{
    gpuarr_context *ctx = NULL;
    GPUARR_TRY(gpuarr_common_context("set_slice", 2, (const gpuarr *[]){a, value}, &ctx));
    if (a->mapped)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_slice: the destination is mapped");
    gpuarr_node *base = a->node;
    gpuarr_node *filling = gpuarr_filling("set_slice", value->node, base, region->count);
    if (!filling)
        return gpuarr_failure();
    gpuarr_node *node = gpuarr_finish_last_write(a) == GPUARR_OK
                            ? gpuarr_node_place(base, region, filling, false)
                            : NULL;
    gpuarr_node_release(filling);
    const bool is_made = node && gpuarr_curb_laziness(node) == GPUARR_OK;
    if (is_made)
        gpuarr_write_handle(a, node);
    gpuarr_node_release(node);
    return is_made ? GPUARR_OK : gpuarr_blame("set_slice");
}

gpuarr_status gpuarr_set_slice(gpuarr *a, int naxes, const int64_t *start, const int64_t *stop,
                               const int64_t *step, const gpuarr *value)
{
    gpuarr_region region;
    GPUARR_TRY(select_axes("set_slice", value ? a : NULL, naxes, start, stop, step, &region));
    return write_region(a, &region, value);
}

gpuarr_status gpuarr_set_slice_axis(gpuarr *a, int axis, int64_t start, int64_t stop, int64_t step,
                                    const gpuarr *value)
{
    gpuarr_region region;
    GPUARR_TRY(select_axis("set_slice", value ? a : NULL, axis, start, stop, step, &region));
    return write_region(a, &region, value);
}
