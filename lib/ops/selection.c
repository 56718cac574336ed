/* NumPy's ways to name elements by arrays of indices, each checked and turned into a selection. */
#include "ops/selection.h"

#include <inttypes.h>
#include <string.h>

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

gpuarr_status gpuarr_selector_init(gpuarr_selector *selector, const char *operation, int count,
                                   const gpuarr *const *arrays)
{
    *selector = (gpuarr_selector){.selection.operation = operation};
    GPUARR_TRY(gpuarr_common_context(operation, count, arrays, &selector->ctx));
    selector->ctx = gpuarr_context_or_default(selector->ctx);
    if (!selector->ctx)
        return gpuarr_blame(operation);
    selector->array = gpuarr_node_retain(arrays[0]->node);
    return GPUARR_OK;
}

void gpuarr_selector_release(gpuarr_selector *selector)
{
    gpuarr_node_release(selector->array);
    for (int k = 0; k < selector->selection.count; k++)
        gpuarr_node_release(selector->indices[k]);
}

static gpuarr_status reshape_array(gpuarr_selector *selector, int rank, const int64_t *shape)
{
    gpuarr_node *array = gpuarr_reshaped(selector->array, rank, shape);
    if (!array)
        return gpuarr_failure();
    gpuarr_node_release(selector->array);
    selector->array = array;
    return GPUARR_OK;
}

static gpuarr_status add_indices(gpuarr_selector *selector, gpuarr_node *indices, int axis,
                                 int name)
{
    if (gpuarr_dtypes[indices->dtype].kind > GPUARR_KIND_SIGNED)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: expected integers as indices, not %s",
                           selector->selection.operation, gpuarr_dtypes[indices->dtype].name);
    const int k = selector->selection.count++;
    selector->indices[k] = gpuarr_node_retain(indices);
    selector->selection.axes[k] = axis;
    selector->selection.names[k] = name;
    return GPUARR_OK;
}

static void add_axis(gpuarr_selection *selection, int64_t extent, int walks)
{
    selection->shape[selection->rank] = extent;
    selection->walks[selection->rank++] = walks;
}

static gpuarr_status check_space(const gpuarr_selector *selector)
{
    const gpuarr_selection *selection = &selector->selection;
    return gpuarr_check_shape(selection->operation, selector->array->dtype, selection->rank,
                              selection->shape);
}

/* The space has the axes that are not indexed. Those of the indices, broadcast together, come where
 * the array's axis `place` would. */
static gpuarr_status lay_out(gpuarr_selector *selector, int place)
{
    gpuarr_selection *selection = &selector->selection;
    const gpuarr_node *array = selector->array;
    int64_t shape[GPUARR_MAX_DIMS];
    int rank = 0;
    uint32_t indexed = 0;
    for (int k = 0; k < selection->count; k++) {
        const gpuarr_node *indices = selector->indices[k];
        int64_t before[GPUARR_MAX_DIMS];
        const int rank_before = rank;
        memcpy(before, shape, (size_t)rank * sizeof *shape);
        if (!gpuarr_shape_broadcast(&rank, shape, indices->rank, indices->shape))
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                               "%s: indices of shapes %s and %s do not broadcast",
                               selection->operation, gpuarr_shape_text(rank_before, before).text,
                               GPUARR_SHAPE_OF(indices));
        indexed |= UINT32_C(1) << selection->axes[k];
    }
    if (rank + array->rank - selection->count > GPUARR_MAX_DIMS)
        return gpuarr_check_shape(selection->operation, array->dtype,
                                  rank + array->rank - selection->count, NULL);
    for (int axis = 0; axis < array->rank; axis++) {
        for (int i = 0; axis == place && i < rank; i++)
            add_axis(selection, shape[i], -1);
        if (!(indexed >> axis & 1)) {
            add_axis(selection, array->shape[axis], axis);
            selector->margin += axis >= place;
        }
    }
    return check_space(selector);
}

gpuarr_status gpuarr_select_flat(gpuarr_selector *selector, gpuarr_node *indices)
{
    const int64_t size = selector->array->size;
    if (reshape_array(selector, 1, &size) != GPUARR_OK)
        return gpuarr_blame(selector->selection.operation);
    GPUARR_TRY(add_indices(selector, indices, 0, -1));
    return lay_out(selector, 0);
}

gpuarr_status gpuarr_select_on_axis(gpuarr_selector *selector, gpuarr_node *indices, int axis)
{
    GPUARR_TRY(gpuarr_check_axis(selector->selection.operation, selector->array, &axis));
    GPUARR_TRY(add_indices(selector, indices, axis, axis));
    return lay_out(selector, axis);
}

gpuarr_status gpuarr_select_along_axis(gpuarr_selector *selector, gpuarr_node *indices, int axis)
{
    gpuarr_selection *selection = &selector->selection;
    const gpuarr_node *array = selector->array;
    GPUARR_TRY(gpuarr_check_axis(selection->operation, array, &axis));
    if (indices->dtype == GPUARR_BOOL)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: expected integers as indices, not bool",
                           selection->operation);
    GPUARR_TRY(add_indices(selector, indices, axis, axis));
    bool fits = indices->rank == array->rank;
    for (int i = 0; fits && i < array->rank; i++) {
        const bool is_walked = i != axis && array->shape[i] != 1;
        fits = !is_walked || indices->shape[i] == 1 || indices->shape[i] == array->shape[i];
        add_axis(selection, (is_walked ? array : indices)->shape[i], is_walked ? i : -1);
    }
    if (!fits)
        return GPUARR_FAIL(
            GPUARR_ERROR_SHAPE, "%s: indices of shape %s do not fit shape %s along axis %d",
            selection->operation, GPUARR_SHAPE_OF(indices), GPUARR_SHAPE_OF(array), axis);
    return check_space(selector);
}
