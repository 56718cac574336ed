/* Joining arrays along an axis. */
#include <gpuarr/arrange.h>

#include "base/arith.h"
#include "ops/canvas.h"

/* The arrays to join, and how each gains axes of extent 1 first. */
typedef struct joint {
    const char *operation;
    int count;
    const gpuarr *const *arrays;
    int axis;
    int least_rank; /* that an array is brought up to, by leading axes */
    bool stacks;    /* `axis` is a new one */
    gpuarr_context *ctx;
} joint;

static gpuarr_status check_list(joint *j)
{
    if (j->count < 1)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: expected at least one array, not %d",
                           j->operation, j->count);
    if (!j->arrays)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the list is NULL", j->operation);
    return gpuarr_common_context(j->operation, j->count, j->arrays, &j->ctx);
}

static gpuarr_status check_axis(joint *j)
{
    const gpuarr_node *first = j->arrays[0]->node;
    const int rank = (int)gpuarr_most(first->rank, j->least_rank) + j->stacks;
    if (rank > GPUARR_MAX_DIMS)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: an array has at most %d dimensions, not %d",
                           j->operation, GPUARR_MAX_DIMS, rank);
    if (j->axis < -rank || j->axis >= rank)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: axis %d is out of range for arrays of shape %s",
                           j->operation, j->axis, GPUARR_SHAPE_OF(first));
    j->axis += j->axis < 0 ? rank : 0;
    return GPUARR_OK;
}

/* An array with its added axes. One that is stacked must have the rank of the first. */
static void lay_out(const joint *j, int index, gpuarr_layout *layout)
{
    const gpuarr_node *node = j->arrays[index]->node;
    gpuarr_layout_dense(layout, node->rank, node->shape);
    while (layout->rank < j->least_rank)
        gpuarr_layout_insert_axis(layout, 0);
    if (j->stacks)
        gpuarr_layout_insert_axis(layout, j->axis);
}

static gpuarr_status mismatch(const joint *j, int index)
{
    const gpuarr_node *first = j->arrays[0]->node;
    const gpuarr_node *other = j->arrays[index]->node;
    if (j->stacks)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: array %d has shape %s, but the first has %s",
                           j->operation, index, GPUARR_SHAPE_OF(other), GPUARR_SHAPE_OF(first));
    return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                       "%s: array %d has shape %s and the first has %s, but they may differ only "
                       "along axis %d",
                       j->operation, index, GPUARR_SHAPE_OF(other), GPUARR_SHAPE_OF(first),
                       j->axis);
}

/* Finds the shape of the result. */
static gpuarr_status measure(const joint *j, gpuarr_layout *whole)
{
    lay_out(j, 0, whole);
    for (int i = 1; i < j->count; i++) {
        if (gpuarr_most(j->arrays[i]->node->rank, j->least_rank) + j->stacks != whole->rank)
            return mismatch(j, i);
        gpuarr_layout part;
        lay_out(j, i, &part);
        for (int axis = 0; axis < whole->rank; axis++)
            if (axis != j->axis && part.shape[axis] != whole->shape[axis])
                return mismatch(j, i);
        int64_t *total = &whole->shape[j->axis];
        if (__builtin_add_overflow(*total, part.shape[j->axis], total))
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: the extent of axis %d overflows 63 bits",
                               j->operation, j->axis);
    }
    return GPUARR_OK;
}

/* Promotion depends on its order: int8 and uint8 each fit float16, but their int16 does not. So, as
 * in NumPy, it starts from the highest kind. */
static gpuarr_dtype common_dtype(const joint *j)
{
    gpuarr_dtype dtype = GPUARR_BOOL;
    for (int i = 0; i < j->count; i++)
        if (gpuarr_dtypes[j->arrays[i]->node->dtype].kind > gpuarr_dtypes[dtype].kind)
            dtype = j->arrays[i]->node->dtype;
    for (int i = 0; i < j->count; i++)
        dtype = gpuarr_promote(dtype, j->arrays[i]->node->dtype);
    return dtype;
}

/* Paints the arrays that have `least` to `most` elements. */
static gpuarr_node *paint_some(const joint *j, gpuarr_node *canvas, int64_t least, int64_t most)
{
    gpuarr_region region;
    if (canvas)
        gpuarr_whole_region(&region, canvas);
    for (int i = 0; canvas && i < j->count; i++) {
        gpuarr_node *node = j->arrays[i]->node;
        gpuarr_layout part;
        lay_out(j, i, &part);
        region.count[j->axis] = part.shape[j->axis];
        if (node->size >= least && node->size <= most)
            canvas = gpuarr_paint(canvas, &region,
                                  part.rank == node->rank ? gpuarr_node_retain(node)
                                                          : gpuarr_node_view(node, &part));
        region.start[j->axis] += part.shape[j->axis];
    }
    return canvas;
}

static gpuarr *join(joint j)
{
    gpuarr_layout whole;
    if (check_list(&j) != GPUARR_OK || check_axis(&j) != GPUARR_OK ||
        measure(&j, &whole) != GPUARR_OK)
        return NULL;
    const gpuarr_dtype dtype = common_dtype(&j);
    if (gpuarr_check_shape(j.operation, dtype, whole.rank, whole.shape) != GPUARR_OK)
        return NULL;
    int64_t largest = 0;
    for (int i = 0; i < j.count; i++)
        largest = gpuarr_most(largest, j.arrays[i]->node->size);
    gpuarr_node *canvas = gpuarr_canvas(j.ctx, dtype, whole.rank, whole.shape);
    canvas = paint_some(&j, canvas, largest, largest);
    return gpuarr_result(j.operation, paint_some(&j, canvas, 1, largest - 1));
}

gpuarr *gpuarr_concatenate(int count, const gpuarr *const *arrays, int axis)
{
    return join((joint){"concatenate", count, arrays, .axis = axis});
}

gpuarr *gpuarr_stack(int count, const gpuarr *const *arrays, int axis)
{
    return join((joint){"stack", count, arrays, .axis = axis, .stacks = true});
}

gpuarr *gpuarr_hstack(int count, const gpuarr *const *arrays)
{
    const bool has_columns = count > 0 && arrays && gpuarr_ndim(arrays[0]) > 1;
    return join((joint){"hstack", count, arrays, .axis = has_columns, .least_rank = 1});
}

gpuarr *gpuarr_vstack(int count, const gpuarr *const *arrays)
{
    return join((joint){"vstack", count, arrays, .least_rank = 2});
}
