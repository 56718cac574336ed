/* The reductions. */
#include "ops/reduce.h"

#include <gpuarr/reduce.h>
#include <math.h>

gpuarr_node *gpuarr_reduce_node(gpuarr_node *operand, gpuarr_reduce how)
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
        const gpuarr_value value = {.f64 = info->divides && divisor == 0 ? (double)NAN
                                                                         : info->neutral};
        return gpuarr_node_constant(ctx, gpuarr_value_cast(value, GPUARR_F64, dtype), dtype, rank,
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
    return node;
}

static gpuarr_dtype working_dtype(gpuarr_reduction reduction, gpuarr_dtype dtype)
{
    if (gpuarr_is_float(dtype))
        return dtype;
    if (gpuarr_reductions[reduction].divides)
        return GPUARR_F64;
    return reduction == GPUARR_REDUCE_SUM || reduction == GPUARR_REDUCE_PROD ? GPUARR_I64 : dtype;
}

static gpuarr *reduce(const gpuarr *a, gpuarr_reduce how)
{
    how.working = working_dtype(how.reduction, a->node->dtype);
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
