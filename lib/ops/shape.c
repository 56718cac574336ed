/* Views, but for slices. Each operation here changes the dense layout of its argument's shape. */
#include <gpuarr/shape.h>

#include <inttypes.h>

#include "base/arith.h"
#include "ops/compose.h"

static gpuarr *view(const char *operation, const gpuarr *a, const gpuarr_layout *layout)
{
    return gpuarr_result(operation, gpuarr_node_view(a->node, layout));
}

gpuarr *gpuarr_reshape(const gpuarr *a, int ndim, const int64_t *shape)
{
    if (!a)
        return GPUARR_PASS_NULL("reshape");
    const gpuarr_node *node = a->node;
    int64_t extents[GPUARR_MAX_DIMS] = {0};
    int open = -1;
    for (int axis = 0; shape && axis < gpuarr_least(ndim, GPUARR_MAX_DIMS); axis++) {
        if (shape[axis] == -1 && open >= 0)
            return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "reshape: only one extent can be -1");
        open = shape[axis] == -1 ? axis : open;
        extents[axis] = shape[axis] == -1 ? 1 : shape[axis];
    }
    if (gpuarr_check_shape("reshape", node->dtype, ndim, shape ? extents : NULL) != GPUARR_OK)
        return NULL;
    const int64_t known = gpuarr_shape_size(ndim, extents);
    if (open >= 0 ? known == 0 || node->size % known != 0 : known != node->size)
        return GPUARR_FAIL_NULL(
            GPUARR_ERROR_SHAPE,
            "reshape: the %" PRId64 " elements of shape %s do not fill shape %s", node->size,
            GPUARR_SHAPE_OF(node), gpuarr_shape_text(ndim, shape).text);
    if (open >= 0)
        extents[open] = node->size / known;
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, ndim, extents);
    return view("reshape", a, &layout);
}

static gpuarr *permute(const char *operation, const gpuarr *a, const int *axes)
{
    const int rank = a->node->rank;
    gpuarr_layout dense;
    gpuarr_layout_dense(&dense, rank, a->node->shape);
    gpuarr_layout layout = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        const int from = axes ? (axes[axis] + rank) % rank : rank - 1 - axis;
        layout.shape[axis] = dense.shape[from];
        layout.strides[axis] = dense.strides[from];
    }
    return view(operation, a, &layout);
}

gpuarr *gpuarr_transpose(const gpuarr *a)
{
    return a ? permute("transpose", a, NULL) : GPUARR_PASS_NULL("transpose");
}

gpuarr *gpuarr_transpose_axes(const gpuarr *a, int naxes, const int *axes)
{
    if (!a)
        return GPUARR_PASS_NULL("transpose");
    if (naxes != a->node->rank)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "transpose: shape %s needs %d axes, not %d",
                                GPUARR_SHAPE_OF(a->node), a->node->rank, naxes);
    uint32_t mask = 0;
    if (gpuarr_check_axes("transpose", a->node, naxes, axes, &mask) != GPUARR_OK)
        return NULL;
    return permute("transpose", a, axes);
}

gpuarr *gpuarr_swapaxes(const gpuarr *a, int axis1, int axis2)
{
    if (!a)
        return GPUARR_PASS_NULL("swapaxes");
    if (gpuarr_check_axis("swapaxes", a->node, &axis1) != GPUARR_OK ||
        gpuarr_check_axis("swapaxes", a->node, &axis2) != GPUARR_OK)
        return NULL;
    int axes[GPUARR_MAX_DIMS] = {0};
    for (int axis = 0; axis < a->node->rank; axis++)
        axes[axis] = axis == axis1 ? axis2 : axis == axis2 ? axis1 : axis;
    return permute("swapaxes", a, axes);
}

gpuarr *gpuarr_moveaxis(const gpuarr *a, int source, int destination)
{
    return gpuarr_moveaxis_axes(a, 1, &source, &destination);
}

gpuarr *gpuarr_moveaxis_axes(const gpuarr *a, int naxes, const int *sources,
                             const int *destinations)
{
    if (!a)
        return GPUARR_PASS_NULL("moveaxis");
    uint32_t moved = 0;
    uint32_t taken = 0;
    if (gpuarr_check_axes("moveaxis", a->node, naxes, sources, &moved) != GPUARR_OK ||
        gpuarr_check_axes("moveaxis", a->node, naxes, destinations, &taken) != GPUARR_OK)
        return NULL;
    const int rank = a->node->rank;
    int axes[GPUARR_MAX_DIMS] = {0};
    for (int i = 0; i < naxes; i++)
        axes[destinations[i] + (destinations[i] < 0 ? rank : 0)] = sources[i];
    for (int axis = 0; axis < rank; axis++) {
        if (taken >> axis & 1)
            continue;
        axes[axis] = __builtin_ctz(~moved);
        moved |= UINT32_C(1) << axes[axis];
    }
    return permute("moveaxis", a, axes);
}

static gpuarr *squeeze(const gpuarr *a, uint32_t dropped)
{
    const gpuarr_node *node = a->node;
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, node->rank, node->shape);
    for (int axis = node->rank - 1; axis >= 0; axis--) {
        if (!(dropped >> axis & 1))
            continue;
        if (node->shape[axis] != 1)
            return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                    "squeeze: axis %d of shape %s does not have extent 1", axis,
                                    GPUARR_SHAPE_OF(node));
        gpuarr_layout_drop_axis(&layout, axis);
    }
    return view("squeeze", a, &layout);
}

gpuarr *gpuarr_squeeze(const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL("squeeze");
    uint32_t dropped = 0;
    for (int axis = 0; axis < a->node->rank; axis++)
        dropped |= (uint32_t)(a->node->shape[axis] == 1) << axis;
    return squeeze(a, dropped);
}

gpuarr *gpuarr_squeeze_axes(const gpuarr *a, int naxes, const int *axes)
{
    if (!a)
        return GPUARR_PASS_NULL("squeeze");
    uint32_t dropped = 0;
    return gpuarr_check_axes("squeeze", a->node, naxes, axes, &dropped) == GPUARR_OK
               ? squeeze(a, dropped)
               : NULL;
}

gpuarr *gpuarr_expand_dims(const gpuarr *a, int axis)
{
    return gpuarr_expand_dims_axes(a, 1, &axis);
}

gpuarr *gpuarr_expand_dims_axes(const gpuarr *a, int naxes, const int *axes)
{
    if (!a)
        return GPUARR_PASS_NULL("expand_dims");
    const gpuarr_node *node = a->node;
    if (gpuarr_check_axis_list("expand_dims", naxes, axes) != GPUARR_OK)
        return NULL;
    if (naxes > GPUARR_MAX_DIMS - node->rank)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_LIMIT,
                                "expand_dims: an array has at most %d dimensions, not %d + %d",
                                GPUARR_MAX_DIMS, node->rank, naxes);
    const int rank = node->rank + naxes;
    bool is_new[GPUARR_MAX_DIMS] = {false};
    for (int i = 0; i < naxes; i++) {
        if (axes[i] < -rank || axes[i] >= rank)
            return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                    "expand_dims: axis %d is out of range for a %d-d result",
                                    axes[i], rank);
        const int axis = axes[i] + (axes[i] < 0 ? rank : 0);
        if (is_new[axis])
            return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "expand_dims: axis %d is repeated", axis);
        is_new[axis] = true;
    }
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, node->rank, node->shape);
    for (int axis = 0; axis < rank; axis++)
        if (is_new[axis])
            gpuarr_layout_insert_axis(&layout, axis);
    return view("expand_dims", a, &layout);
}

gpuarr *gpuarr_flip(const gpuarr *a)
{
    return gpuarr_flip_axes(a, gpuarr_ndim(a), gpuarr_every_axis);
}

gpuarr *gpuarr_flip_axes(const gpuarr *a, int naxes, const int *axes)
{
    if (!a)
        return GPUARR_PASS_NULL("flip");
    uint32_t flipped = 0;
    if (gpuarr_check_axes("flip", a->node, naxes, axes, &flipped) != GPUARR_OK)
        return NULL;
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, a->node->rank, a->node->shape);
    for (int axis = 0; axis < layout.rank; axis++) {
        if (flipped >> axis & 1) {
            layout.offset += (layout.shape[axis] - 1) * layout.strides[axis];
            layout.strides[axis] *= -1;
        }
    }
    return view("flip", a, &layout);
}

gpuarr *gpuarr_diagonal(const gpuarr *a, int64_t offset, int axis1, int axis2)
{
    if (!a)
        return GPUARR_PASS_NULL("diagonal");
    const gpuarr_node *node = a->node;
    if (node->rank < 2)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "diagonal: shape %s has fewer than two axes",
                                GPUARR_SHAPE_OF(node));
    uint32_t mask = 0;
    if (gpuarr_check_axes("diagonal", node, 2, (const int[]){axis1, axis2}, &mask) != GPUARR_OK)
        return NULL;
    axis1 += axis1 < 0 ? node->rank : 0;
    axis2 += axis2 < 0 ? node->rank : 0;
    offset = gpuarr_clamp(offset, -node->shape[axis1], node->shape[axis2]);
    const int64_t row = gpuarr_most(-offset, 0);
    const int64_t column = gpuarr_most(offset, 0);
    const int64_t count = gpuarr_least(node->shape[axis1] - row, node->shape[axis2] - column);

    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, node->rank, node->shape);
    const int64_t stride = count > 1 ? layout.strides[axis1] + layout.strides[axis2] : 0;
    layout.offset = row * layout.strides[axis1] + column * layout.strides[axis2];
    gpuarr_layout_drop_axis(&layout, (int)gpuarr_most(axis1, axis2));
    gpuarr_layout_drop_axis(&layout, (int)gpuarr_least(axis1, axis2));
    layout.shape[layout.rank] = count;
    layout.strides[layout.rank++] = stride;
    return view("diagonal", a, &layout);
}

gpuarr *gpuarr_broadcast_to(const gpuarr *a, int ndim, const int64_t *shape)
{
    if (!a)
        return GPUARR_PASS_NULL("broadcast_to");
    const gpuarr_node *node = a->node;
    if (gpuarr_check_shape("broadcast_to", node->dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    if (!gpuarr_shape_broadcasts_to(node->rank, node->shape, ndim, shape))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "broadcast_to: shape %s does not broadcast to %s",
                                GPUARR_SHAPE_OF(node), gpuarr_shape_text(ndim, shape).text);
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, node->rank, node->shape);
    gpuarr_layout_broadcast(&layout, ndim, shape);
    return view("broadcast_to", a, &layout);
}
