/* NumPy's ways to name elements by arrays of indices, each checked and turned into a selection. */
#include "ops/selection.h"

#include <gpuarr/scan.h>
#include <string.h>

#include "ops/canvas.h"
#include "ops/compose.h"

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
    if (gpuarr_is_inexact(indices->dtype) && !selector->selection.has_edges)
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

gpuarr_status gpuarr_select_bins(gpuarr_selector *selector, gpuarr_node *samples)
{
    selector->selection.has_edges = true;
    return gpuarr_select_on_axis(selector, samples, 0);
}

/* Subscripts */

static bool is_mask(const gpuarr *indices)
{
    return indices->node->dtype == GPUARR_BOOL;
}

/* How many axes an array of indices applies to. */
static int span_of(const gpuarr *indices)
{
    return is_mask(indices) ? indices->node->rank : 1;
}

static bool mask_fits(const gpuarr_node *array, const gpuarr_node *mask, int axis)
{
    return axis >= 0 && axis <= array->rank - mask->rank &&
           gpuarr_shape_equal(mask->rank, mask->shape, mask->rank, array->shape + axis);
}

int gpuarr_sole_mask_axis(const gpuarr *a, gpuarr_subscripts by)
{
    if (!a || by.count != 1 || !by.axes || !by.indices || !by.indices[0] || !is_mask(by.indices[0]))
        return -1;
    const int axis = by.axes[0] + (by.axes[0] < 0 ? a->node->rank : 0);
    return mask_fits(a->node, by.indices[0]->node, axis) ? axis : -1;
}

/* Gives the first axis of each array of indices, counted from the start. */
static gpuarr_status check_axes(const char *operation, const gpuarr_node *array,
                                gpuarr_subscripts by, int *axes)
{
    for (int k = 0, next = 0; k < by.count; k++) {
        const gpuarr_node *indices = by.indices[k]->node;
        axes[k] = by.axes[k];
        if (span_of(by.indices[k]) > 0 || axes[k] != array->rank)
            GPUARR_TRY(gpuarr_check_axis(operation, array, &axes[k]));
        if (axes[k] < next)
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: axis %d is repeated or out of order",
                               operation, by.axes[k]);
        if (is_mask(by.indices[k]) && !mask_fits(array, indices, axes[k]))
            return GPUARR_FAIL(
                GPUARR_ERROR_SHAPE, "%s: a mask of shape %s does not fit shape %s from axis %d",
                operation, GPUARR_SHAPE_OF(indices), GPUARR_SHAPE_OF(array), axes[k]);
        next = axes[k] + span_of(by.indices[k]);
    }
    return GPUARR_OK;
}

/* Makes one axis of those under each mask, and renumbers `axes` to suit. */
static gpuarr_status merge_masked_axes(gpuarr_selector *selector, gpuarr_subscripts by, int *axes)
{
    const gpuarr_node *array = selector->array;
    int64_t shape[GPUARR_MAX_DIMS + GPUARR_MAX_INDICES];
    int rank = 0;
    for (int axis = 0, k = 0; axis < array->rank || k < by.count;) {
        const bool is_indexed = k < by.count && axes[k] == axis;
        const int span = is_indexed ? span_of(by.indices[k]) : 1;
        if (is_indexed)
            axes[k++] = rank;
        shape[rank++] = gpuarr_shape_size(span, array->shape + axis);
        axis += span;
    }
    const char *operation = selector->selection.operation;
    GPUARR_TRY(gpuarr_check_shape(operation, array->dtype, rank, shape));
    return reshape_array(selector, rank, shape) == GPUARR_OK ? GPUARR_OK : gpuarr_blame(operation);
}

static gpuarr_status add_subscript(gpuarr_selector *selector, const gpuarr *indices, int axis,
                                   int name)
{
    if (!is_mask(indices))
        return add_indices(selector, indices->node, axis, name);
    const char *operation = selector->selection.operation;
    gpuarr *mask = gpuarr_another_in(operation, selector->ctx, indices);
    gpuarr *positions = gpuarr_named(operation, gpuarr_flatnonzero(mask));
    gpuarr_free(mask);
    const gpuarr_status status =
        positions ? add_indices(selector, positions->node, axis, name) : gpuarr_failure();
    gpuarr_free(positions);
    return status;
}

static gpuarr_status check_count(const char *operation, gpuarr_subscripts by)
{
    if (by.count < 1 || by.count > GPUARR_MAX_INDICES)
        return GPUARR_FAIL(by.count < 1 ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                           "%s: expected 1 to %d arrays of indices, not %d", operation,
                           GPUARR_MAX_INDICES, by.count);
    if (!by.axes || !by.indices)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the list of %s is NULL", operation,
                           by.axes ? "indices" : "axes");
    return GPUARR_OK;
}

gpuarr_status gpuarr_select_by(gpuarr_selector *selector, const char *operation, const gpuarr *a,
                               gpuarr_subscripts by, const gpuarr *values)
{
    *selector = (gpuarr_selector){0};
    if (!a || !values)
        return gpuarr_pass_error(operation);
    GPUARR_TRY(check_count(operation, by));
    const gpuarr *arrays[2 + GPUARR_MAX_INDICES] = {a, values};
    for (int k = 0; k < by.count; k++)
        arrays[2 + k] = by.indices[k];
    GPUARR_TRY(gpuarr_selector_init(selector, operation, 2 + by.count, arrays));

    int given[GPUARR_MAX_INDICES] = {0};
    int axes[GPUARR_MAX_INDICES];
    GPUARR_TRY(check_axes(operation, a->node, by, given));
    memcpy(axes, given, sizeof axes);
    GPUARR_TRY(merge_masked_axes(selector, by, axes));
    for (int k = 0; k < by.count; k++)
        GPUARR_TRY(
            add_subscript(selector, by.indices[k], axes[k], (by.names ? by.names : given)[k]));
    selector->selection.is_distinct = by.count == 1 && is_mask(by.indices[0]);
    const bool are_neighbours = axes[by.count - 1] - axes[0] == by.count - 1;
    return lay_out(selector, are_neighbours ? axes[0] : 0);
}
