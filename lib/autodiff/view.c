/* The rules of views and of regions. A view reads at strides, so its gradient is added at them. */
#include <stdlib.h>

#include "autodiff/node_rules.h"
#include "base/arith.h"
#include "ops/canvas.h"

/* Sums `g` over the axes that a layout repeats, and takes those out of both. */
static const gpuarr *sum_repeats(const gpuarr *g, gpuarr_layout *layout)
{
    int axes[GPUARR_MAX_DIMS];
    int count = 0;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        if (layout->strides[axis] == 0 && layout->shape[axis] > 1) {
            axes[count++] = axis;
            gpuarr_layout_drop_axis(layout, axis);
        }
    }
    return count > 0 ? gpuarr_sum_axes(g, count, axes, false) : g;
}

/* Rearranges a layout that repeats nothing, and `g` with it, until its strides are positive and
 * fall from axis to axis, and no extent is 1. */
static const gpuarr *put_in_order(const gpuarr *g, gpuarr_layout *layout)
{
    gpuarr_layout dense, sorted = {.offset = layout->offset}, moved = {0};
    gpuarr_layout_dense(&dense, layout->rank, layout->shape);
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t extent = layout->shape[axis], stride = layout->strides[axis];
        if (extent == 1)
            continue;
        int at = 0;
        while (at < sorted.rank && sorted.strides[at] > llabs(stride))
            at++;
        gpuarr_layout_insert_axis(&sorted, at);
        gpuarr_layout_insert_axis(&moved, at);
        sorted.shape[at] = moved.shape[at] = extent;
        sorted.strides[at] = llabs(stride);
        moved.strides[at] = stride < 0 ? -dense.strides[axis] : dense.strides[axis];
        if (stride < 0) {
            sorted.offset += (extent - 1) * stride;
            moved.offset += (extent - 1) * dense.strides[axis];
        }
    }
    *layout = sorted;
    return !g || gpuarr_layout_is_dense(&moved)
               ? g
               : gpuarr_result("view", gpuarr_node_view(g->node, &moved));
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Finds a shape for `size` elements, with one more axis than an ordered layout, in which that is a
 * region. Each axis gets the longest blocks that divide its stride and those of the axis before,
 * which leaves the most room for the rest. False if there is none, as when windows overlap. */
static bool find_region(const gpuarr_layout *layout, int64_t size, int64_t *shape,
                        gpuarr_region *region)
{
    if (layout->rank == GPUARR_MAX_DIMS)
        return false;
    for (int axis = 0; axis <= layout->rank; axis++) {
        const int64_t stride = axis < layout->rank ? layout->strides[axis] : 1;
        const int64_t block = common_divisor(size, stride);
        shape[axis] = size / block;
        region->start[axis] = layout->offset % size / block;
        region->step[axis] = stride / block;
        region->count[axis] = axis < layout->rank ? layout->shape[axis] : 1;
        if (region->start[axis] + (region->count[axis] - 1) * region->step[axis] >= shape[axis])
            return false;
        size = block;
    }
    return true;
}

static const gpuarr *read_region(const gpuarr *a, const gpuarr_region *region)
{
    return a ? gpuarr_result("slice", gpuarr_region_view(a->node, region)) : NULL;
}

static const gpuarr *with_region(const gpuarr *a, const gpuarr_region *region, const gpuarr *value)
{
    return a && value
               ? gpuarr_result("set_slice", gpuarr_node_place(a->node, region, value->node, false))
               : NULL;
}

/* The way for any layout: through the list of its positions. */
static const gpuarr *add_at_positions(gpuarr_context *ctx, const gpuarr *sum,
                                      const gpuarr_layout *layout, const gpuarr *g)
{
    gpuarr *flat = gpuarr_flat(sum);
    const gpuarr *all = gpuarr_arange_int(ctx, 0, gpuarr_size(sum), 1, GPUARR_I64);
    const gpuarr *positions =
        flat && all ? gpuarr_result("view", gpuarr_node_view(all->node, layout)) : NULL;
    g = gpuarr_reshape(g, layout->rank, layout->shape);
    return gpuarr_add_at(flat, positions, g, 0) == GPUARR_OK ? flat : NULL;
}

static void view(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_form *input = step->wanted[0];
    const int64_t size = gpuarr_shape_size(input->rank, input->shape);
    const gpuarr *sum = gradients[0];
    gpuarr_layout layout = *(const gpuarr_layout *)step->details;
    const gpuarr *g = put_in_order(sum_repeats(step->seeds[0], &layout), &layout);

    int64_t shape[GPUARR_MAX_DIMS];
    gpuarr_region region;
    if (gpuarr_size(g) == size && gpuarr_layout_is_dense(&layout)) {
        gradients[0] =
            sum ? gpuarr_add(gpuarr_shaped_as(sum, input), gpuarr_shaped_as(g, input)) : g;
    } else if (find_region(&layout, size, shape, &region)) {
        const gpuarr_form blocks = {input->dtype, layout.rank + 1, .shape = shape};
        const gpuarr *base =
            sum ? gpuarr_shaped_as(sum, &blocks) : gpuarr_zeros_for(step->ctx, &blocks);
        g = gpuarr_reshape(g, blocks.rank, region.count);
        gradients[0] =
            with_region(base, &region, sum ? gpuarr_add(read_region(base, &region), g) : g);
    } else {
        gradients[0] =
            add_at_positions(step->ctx, sum ? sum : gpuarr_zeros_for(step->ctx, input), &layout, g);
    }
}

/* What lay under the region has no part in the result. */
static void place(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_region *region = step->details;
    const gpuarr *g = step->seeds[0];
    if (step->wanted[0])
        gradients[0] = read_region(g, region);
    if (step->wanted[1])
        gradients[1] = with_region(
            g, region, gpuarr_zeros(step->ctx, gpuarr_dtype_of(g), gpuarr_ndim(g), region->count));
}

/* Earlier regions read only their own elements of the gradient, so it needs no hole. */
static void paint(const gpuarr_backward *step, const gpuarr **gradients)
{
    if (step->wanted[0])
        gradients[0] = read_region(step->seeds[0], step->details);
    gradients[1] = step->seeds[0];
}

const gpuarr_derivative gpuarr_view_derivative = {.apply = view};
const gpuarr_derivative gpuarr_place_derivative = {.apply = place};
const gpuarr_derivative gpuarr_paint_derivative = {.apply = paint};
