/* The reductions. */
#include "ops/reduce.h"

#include <gpuarr/reduce.h>
#include <math.h>

#include "graph/record.h"
#include "ops/map.h"

static gpuarr_node *plain_node(gpuarr_node *operand, gpuarr_reduce how)
{
    int64_t shape[GPUARR_MAX_DIMS];
    int rank = 0;
    int64_t count = 1;
    for (int axis = 0; axis < operand->rank; axis++) {
        const bool is_reduced = how.axes >> axis & 1;
        count *= is_reduced ? operand->shape[axis] : 1;
        if (!is_reduced || how.keepdims)
            shape[rank++] = is_reduced ? 1 : operand->shape[axis];
    }
    const gpuarr_reduction_info *info = &gpuarr_reductions[how.reduction];
    const gpuarr_dtype dtype =
        gpuarr_reduction_gives_index(how.reduction) ? GPUARR_I64 : how.working;
    gpuarr_context *ctx = gpuarr_context_or_default(operand->ctx);
    if (!ctx || gpuarr_check_shape("the result", dtype, rank, shape) != GPUARR_OK)
        return NULL;
    const double divisor = fmax((double)count - (double)how.ddof, 0);
    if (count == 0) {
        if (isinf(info->neutral))
            return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "an empty axis of shape %s has no extreme",
                                    GPUARR_SHAPE_OF(operand));
        const gpuarr_value value = info->divides && divisor == 0
                                       ? (gpuarr_value){.c128 = {NAN, NAN}}
                                       : (gpuarr_value){.c128 = {info->neutral}};
        return gpuarr_node_constant(ctx, gpuarr_value_cast(value, GPUARR_C128, dtype), dtype, rank,
                                    shape);
    }

    gpuarr_node *node = gpuarr_node_new(ctx, GPUARR_NODE_REDUCE, dtype, rank, shape);
    if (node) {
        node->working = how.working;
        node->reduction = how.reduction;
        node->axes = how.axes;
        node->divisor = divisor;
        gpuarr_node_add_operand(node, operand);
    }
    return gpuarr_reported(node, GPUARR_EVENT_NODE, NULL, NULL, 0);
}

/* Takes over the reference, and passes on NULL. */
static gpuarr_node *reduce_made(gpuarr_node *operand, gpuarr_reduce how)
{
    gpuarr_node *node = operand ? plain_node(operand, how) : NULL;
    gpuarr_node_release(operand);
    return node;
}

/* The variance of complex numbers is the sum of their parts', which one pass finds. */
static gpuarr_node *complex_moment(gpuarr_node *operand, gpuarr_reduce how)
{
    const bool roots = gpuarr_reductions[how.reduction].roots;
    how.reduction = GPUARR_REDUCE_VAR;
    how.working = gpuarr_part_dtype(how.working);
    gpuarr_node *real = reduce_made(gpuarr_map_part(operand, false), how);
    if (!real)
        return NULL;
    const gpuarr_map_call like = gpuarr_map_over(real, how.working);
    gpuarr_node *sum = gpuarr_map_like(&like, GPUARR_OP_ADD, real,
                                       reduce_made(gpuarr_map_part(operand, true), how));
    return roots ? gpuarr_map_like(&like, GPUARR_OP_SQRT, sum, NULL) : sum;
}

/* The first complex number that has a NaN, or equals the extreme. With a NaN, none equals that. */
static gpuarr_node *complex_winner(gpuarr_node *operand, gpuarr_reduce how)
{
    const gpuarr_reduction extreme =
        how.reduction == GPUARR_REDUCE_ARGMIN ? GPUARR_REDUCE_MIN : GPUARR_REDUCE_MAX;
    gpuarr_node *best =
        plain_node(operand, (gpuarr_reduce){extreme, how.axes, true, 0, how.working});
    if (!best)
        return NULL;
    gpuarr_map_call like = gpuarr_map_over(operand, how.working);
    like.ctx = best->ctx;
    gpuarr_node *is_best =
        gpuarr_map_like(&like, GPUARR_OP_EQUAL, gpuarr_node_retain(operand), best);
    gpuarr_node *is_nan =
        gpuarr_map_like(&like, GPUARR_OP_ISNAN, gpuarr_node_retain(operand), NULL);
    how.reduction = GPUARR_REDUCE_ARGMAX;
    how.working = like.working = GPUARR_BOOL;
    return reduce_made(gpuarr_map_like(&like, GPUARR_OP_OR, is_best, is_nan), how);
}

gpuarr_node *gpuarr_reduce_node(gpuarr_node *operand, gpuarr_reduce how)
{
    const gpuarr_state state = gpuarr_reductions[how.reduction].state;
    if (gpuarr_is_complex(how.working) && state != GPUARR_STATE_TOTAL)
        return state == GPUARR_STATE_MOMENTS ? complex_moment(operand, how)
                                             : complex_winner(operand, how);
    const gpuarr_dtype dtype = state == GPUARR_STATE_WINNER ? GPUARR_I64 : how.working;
    how.working = gpuarr_computing_dtype(how.working);
    return gpuarr_map_cast(plain_node(operand, how), dtype);
}

gpuarr_dtype gpuarr_reduce_dtype(gpuarr_reduction reduction, gpuarr_dtype dtype)
{
    if (gpuarr_is_inexact(dtype))
        return dtype;
    if (gpuarr_reductions[reduction].divides)
        return GPUARR_F64;
    if (reduction != GPUARR_REDUCE_SUM && reduction != GPUARR_REDUCE_PROD)
        return dtype;
    return gpuarr_dtypes[dtype].kind == GPUARR_KIND_UNSIGNED ? GPUARR_U64 : GPUARR_I64;
}

static gpuarr *reduce(const gpuarr *a, gpuarr_reduce how)
{
    how.working = gpuarr_reduce_dtype(how.reduction, a->node->dtype);
    return gpuarr_result(gpuarr_reductions[how.reduction].name, gpuarr_reduce_node(a->node, how));
}

static gpuarr *reduce_all(gpuarr_reduction reduction, const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL(gpuarr_reductions[reduction].name);
    return reduce(
        a, (gpuarr_reduce){reduction, .axes = (uint32_t)((UINT64_C(1) << a->node->rank) - 1)});
}

static gpuarr *reduce_axes(gpuarr_reduction reduction, const gpuarr *a, int naxes, const int *axes,
                           bool keepdims, int64_t ddof)
{
    const char *operation = gpuarr_reductions[reduction].name;
    if (!a)
        return GPUARR_PASS_NULL(operation);
    gpuarr_reduce how = {reduction, .keepdims = keepdims, .ddof = ddof};
    return gpuarr_check_axes(operation, a->node, naxes, axes, &how.axes) == GPUARR_OK
               ? reduce(a, how)
               : NULL;
}

gpuarr *gpuarr_sum(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_SUM, a);
}

gpuarr *gpuarr_sum_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return reduce_axes(GPUARR_REDUCE_SUM, a, naxes, axes, keepdims, 0);
}

gpuarr *gpuarr_prod(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_PROD, a);
}

gpuarr *gpuarr_prod_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return reduce_axes(GPUARR_REDUCE_PROD, a, naxes, axes, keepdims, 0);
}

gpuarr *gpuarr_mean(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_MEAN, a);
}

gpuarr *gpuarr_mean_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return reduce_axes(GPUARR_REDUCE_MEAN, a, naxes, axes, keepdims, 0);
}

gpuarr *gpuarr_var(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_VAR, a);
}

gpuarr *gpuarr_var_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims, int64_t ddof)
{
    return reduce_axes(GPUARR_REDUCE_VAR, a, naxes, axes, keepdims, ddof);
}

gpuarr *gpuarr_std(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_STD, a);
}

gpuarr *gpuarr_std_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims, int64_t ddof)
{
    return reduce_axes(GPUARR_REDUCE_STD, a, naxes, axes, keepdims, ddof);
}

gpuarr *gpuarr_min(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_MIN, a);
}

gpuarr *gpuarr_min_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return reduce_axes(GPUARR_REDUCE_MIN, a, naxes, axes, keepdims, 0);
}

gpuarr *gpuarr_max(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_MAX, a);
}

gpuarr *gpuarr_max_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return reduce_axes(GPUARR_REDUCE_MAX, a, naxes, axes, keepdims, 0);
}

gpuarr *gpuarr_argmin(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_ARGMIN, a);
}

gpuarr *gpuarr_argmin_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return reduce_axes(GPUARR_REDUCE_ARGMIN, a, naxes, axes, keepdims, 0);
}

gpuarr *gpuarr_argmax(const gpuarr *a)
{
    return reduce_all(GPUARR_REDUCE_ARGMAX, a);
}

gpuarr *gpuarr_argmax_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return reduce_axes(GPUARR_REDUCE_ARGMAX, a, naxes, axes, keepdims, 0);
}
