/* Grids, repetitions and differences. */
#include <gpuarr.h>
#include <inttypes.h>

#include "base/arith.h"
#include "ops/several.h"

/* These are NumPy's steps, in its order, so that each rounding is the same. */
static const gpuarr *linspace(gpuarr_context *ctx, double start, double stop, int64_t count,
                              bool endpoint, gpuarr_dtype dtype)
{
    const gpuarr *index = gpuarr_arange_int(ctx, 0, count, 1, GPUARR_I64);
    const double steps = (double)gpuarr_most(count - endpoint, 1);
    const double step = (stop - start) / steps;
    const gpuarr *span = step != 0 ? gpuarr_mul(index, gpuarr_scalar(step))
                                   : gpuarr_mul(gpuarr_div(index, gpuarr_scalar(steps)),
                                                gpuarr_scalar(stop - start));
    const gpuarr *y = gpuarr_add(span, gpuarr_scalar(start));
    if (endpoint && count > 1)
        y = gpuarr_where(gpuarr_equal(index, gpuarr_scalar_int(count - 1)), gpuarr_scalar(stop), y);
    return gpuarr_as(gpuarr_is_integer(dtype) ? gpuarr_floor(y) : y, dtype);
}

gpuarr *gpuarr_linspace(gpuarr_context *ctx, double start, double stop, int64_t count,
                        bool endpoint, gpuarr_dtype dtype)
{
    if (!ctx)
        return GPUARR_PASS_NULL("linspace");
    if (count < 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "linspace: the count, %" PRId64 ", is negative", count);
    if (gpuarr_check_shape("linspace", dtype, 1, &count) != GPUARR_OK)
        return NULL;
    gpuarr_scope *scope = gpuarr_compose_begin("linspace", 0, NULL);
    if (!scope)
        return NULL;
    return gpuarr_compose_end("linspace", scope,
                              linspace(ctx, start, stop, count, endpoint, dtype));
}

/* Tiling and repeating */

static gpuarr_status add_axis(gpuarr_layout *layout, int64_t extent, int64_t stride)
{
    if (extent == 1)
        return GPUARR_OK;
    if (layout->rank == GPUARR_MAX_DIMS)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "the axes and their repeats make more than %d dimensions",
                           GPUARR_MAX_DIMS);
    layout->shape[layout->rank] = extent;
    layout->strides[layout->rank++] = stride;
    return GPUARR_OK;
}

/* Gives each axis of `dense` a partner of stride 0, inside it or outside, in `pairs`. Then `shape`
 * is that of the pairs merged. */
static gpuarr_status pair_axes(const gpuarr_layout *dense, const int64_t *repeats, bool inside,
                               gpuarr_layout *pairs, int64_t *shape)
{
    for (int axis = 0; axis < dense->rank; axis++) {
        if (repeats[axis] < 0)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "the number of repeats, %" PRId64 ", is negative", repeats[axis]);
        if (__builtin_mul_overflow(dense->shape[axis], repeats[axis], &shape[axis]))
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                               "%" PRId64 " repeats of %" PRId64 " elements overflow 63 bits",
                               repeats[axis], dense->shape[axis]);
        GPUARR_TRY(add_axis(pairs, inside ? 1 : repeats[axis], 0));
        GPUARR_TRY(add_axis(pairs, dense->shape[axis], dense->strides[axis]));
        GPUARR_TRY(add_axis(pairs, inside ? repeats[axis] : 1, 0));
    }
    return GPUARR_OK;
}

/* Repeats each element along each axis, or else the whole axis. `a` gains leading axes up to
 * `rank`. */
static const gpuarr *replicate(const gpuarr *a, int rank, const int64_t *repeats, bool each)
{
    gpuarr_node *node = a->node;
    gpuarr_layout dense;
    gpuarr_layout_dense(&dense, node->rank, node->shape);
    while (dense.rank < rank)
        gpuarr_layout_insert_axis(&dense, 0);
    gpuarr_layout pairs = {0};
    int64_t shape[GPUARR_MAX_DIMS];
    if (pair_axes(&dense, repeats, each, &pairs, shape) != GPUARR_OK ||
        gpuarr_check_shape("repeat", node->dtype, rank, shape) != GPUARR_OK)
        return NULL;
    if (gpuarr_shape_size(rank, shape) == 0)
        pairs = (gpuarr_layout){.rank = 1};
    return gpuarr_reshape(gpuarr_result("repeat", gpuarr_node_view(node, &pairs)), rank, shape);
}

static const gpuarr *tile(const gpuarr *a, int count, const int64_t *given)
{
    if (count < 0 || count > GPUARR_MAX_DIMS)
        return GPUARR_FAIL_NULL(count < 0 ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                                "an array has 0 to %d dimensions, not %d", GPUARR_MAX_DIMS, count);
    if (count > 0 && !given)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the repeats are NULL");
    const int rank = (int)gpuarr_most(a->node->rank, count);
    int64_t repeats[GPUARR_MAX_DIMS] = {0};
    for (int axis = 0; axis < rank; axis++)
        repeats[axis] = axis < rank - count ? 1 : given[axis - (rank - count)];
    return replicate(a, rank, repeats, false);
}

gpuarr *gpuarr_tile(const gpuarr *a, int count, const int64_t *repeats)
{
    gpuarr_scope *scope = gpuarr_compose_begin("tile", 1, &a);
    return scope ? gpuarr_compose_end("tile", scope, tile(a, count, repeats)) : NULL;
}

static const gpuarr *repeat(const gpuarr *a, int64_t count, int axis)
{
    if (gpuarr_check_axis("repeat", a->node, &axis) != GPUARR_OK)
        return NULL;
    int64_t repeats[GPUARR_MAX_DIMS] = {0};
    for (int i = 0; i < a->node->rank; i++)
        repeats[i] = i == axis ? count : 1;
    return replicate(a, a->node->rank, repeats, true);
}

gpuarr *gpuarr_repeat(const gpuarr *a, int64_t count, int axis)
{
    gpuarr_scope *scope = gpuarr_compose_begin("repeat", 1, &a);
    return scope ? gpuarr_compose_end("repeat", scope, repeat(a, count, axis)) : NULL;
}

/* Checks the counts, which are int64, and waits for their sum. */
static gpuarr_status total_of(const gpuarr *counts, int64_t *total)
{
    const gpuarr *facts[] = {gpuarr_min(counts), gpuarr_max(counts), gpuarr_sum(counts)};
    int64_t least = 0;
    int64_t most = 0;
    GPUARR_TRY(gpuarr_eval_many(GPUARR_COUNT_OF(facts), facts));
    GPUARR_TRY(gpuarr_item_int(facts[0], &least));
    GPUARR_TRY(gpuarr_item_int(facts[1], &most));
    if (least < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "the number of repeats, %" PRId64 ", is negative",
                           least);
    if (most > INT64_MAX / gpuarr_size(counts))
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%" PRId64 " repeats are too many", most);
    return gpuarr_item_int(facts[2], total);
}

/* Index i of the result belongs to the first element whose running total of counts is past i. */
static const gpuarr *repeat_by(const gpuarr *a, const gpuarr *counts, int axis)
{
    const gpuarr_node *node = counts->node;
    if (gpuarr_check_axis("repeat", a->node, &axis) != GPUARR_OK)
        return NULL;
    if (gpuarr_is_inexact(node->dtype) && node->size > 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "expected counts that are integers, not %s",
                                gpuarr_dtypes[node->dtype].name);
    if (node->rank > 1 || (node->size != 1 && node->size != gpuarr_shape(a)[axis]))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "counts of shape %s do not fit axis %d of shape %s",
                                GPUARR_SHAPE_OF(node), axis, GPUARR_SHAPE_OF(a->node));
    counts = gpuarr_as(counts, GPUARR_I64);
    int64_t total = 0;
    if (node->size == 1)
        return gpuarr_item_int(counts, &total) == GPUARR_OK ? repeat(a, total, axis) : NULL;
    if (node->size == 0)
        return a;
    if (total_of(counts, &total) != GPUARR_OK)
        return NULL;
    gpuarr_context *ctx = gpuarr_context_or_default(node->ctx ? node->ctx : a->node->ctx);
    const gpuarr *places = gpuarr_arange_int(ctx, 0, total, 1, GPUARR_I64);
    return gpuarr_take_axis(
        a, gpuarr_searchsorted(gpuarr_cumsum(counts), places, GPUARR_SIDE_RIGHT), axis);
}

gpuarr *gpuarr_repeat_by(const gpuarr *a, const gpuarr *counts, int axis)
{
    gpuarr_scope *scope = gpuarr_compose_begin("repeat", 2, (const gpuarr *[]){a, counts});
    return scope ? gpuarr_compose_end("repeat", scope, repeat_by(a, counts, axis)) : NULL;
}

/* Differences and products */

static const gpuarr *diff(const gpuarr *a, int64_t order, int axis)
{
    if (order < 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the order, %" PRId64 ", is negative",
                                order);
    if (gpuarr_check_axis("diff", a->node, &axis) != GPUARR_OK)
        return NULL;
    if (gpuarr_size(a) == 0 || order >= gpuarr_shape(a)[axis])
        return gpuarr_slice_axis(a, axis, order, GPUARR_NONE, 1);
    /* Handles go at once, or a high order would hold on to every lower one. */
    gpuarr *result = gpuarr_slice(a, 0, NULL, NULL, NULL);
    for (; result && order > 0; order--) {
        gpuarr *later = gpuarr_slice_axis(result, axis, 1, GPUARR_NONE, 1);
        gpuarr *earlier = gpuarr_slice_axis(result, axis, 0, -1, 1);
        gpuarr_free(result);
        result =
            (gpuarr_dtype_of(a) == GPUARR_BOOL ? gpuarr_not_equal : gpuarr_sub)(later, earlier);
        gpuarr_free(later);
        gpuarr_free(earlier);
    }
    return result;
}

gpuarr *gpuarr_diff(const gpuarr *a, int64_t order, int axis)
{
    gpuarr_scope *scope = gpuarr_compose_begin("diff", 1, &a);
    return scope ? gpuarr_compose_end("diff", scope, diff(a, order, axis)) : NULL;
}

gpuarr *gpuarr_outer(const gpuarr *a, const gpuarr *b)
{
    gpuarr_scope *scope = gpuarr_compose_begin("outer", 2, (const gpuarr *[]){a, b});
    if (!scope)
        return NULL;
    const gpuarr *column = gpuarr_expand_dims(gpuarr_flat(a), 1);
    return gpuarr_compose_end("outer", scope, gpuarr_mul(column, gpuarr_flat(b)));
}

/* Grids */

static int grid_axis(int index, int count, bool is_xy)
{
    return is_xy && count > 1 && index < 2 ? 1 - index : index;
}

static gpuarr *grid(const gpuarr *a, int axis, int rank, const int64_t *shape)
{
    gpuarr_scope *scope = gpuarr_compose_begin("meshgrid", 1, &a);
    if (!scope)
        return NULL;
    int64_t line[GPUARR_MAX_DIMS];
    for (int i = 0; i < rank; i++)
        line[i] = i == axis ? shape[i] : 1;
    return gpuarr_compose_end("meshgrid", scope,
                              gpuarr_broadcast_to(gpuarr_reshape(a, rank, line), rank, shape));
}

gpuarr_status gpuarr_meshgrid(int count, const gpuarr *const *arrays, bool is_xy, gpuarr **grids)
{
    if (count < 0 || count > GPUARR_MAX_DIMS)
        return GPUARR_FAIL(count < 0 ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                           "meshgrid: expected 0 to %d arrays, not %d", GPUARR_MAX_DIMS, count);
    if (count > 0 && (!arrays || !grids))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "meshgrid: the %s is NULL",
                           arrays ? "destination" : "list");
    gpuarr_context *ctx = NULL;
    GPUARR_TRY(gpuarr_common_context("meshgrid", count, arrays, &ctx));
    int64_t shape[GPUARR_MAX_DIMS] = {0};
    for (int i = 0; i < count; i++)
        shape[grid_axis(i, count, is_xy)] = gpuarr_size(arrays[i]);
    gpuarr *made[GPUARR_MAX_DIMS] = {NULL};
    for (int i = 0; i < count; i++)
        made[i] = grid(arrays[i], grid_axis(i, count, is_xy), count, shape);
    return gpuarr_hand_over(count, made, grids);
}
