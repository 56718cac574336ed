/* Norms of vectors and of matrices. */
#include "ops/norm.h"

#include <gpuarr.h>
#include <math.h>

#include "ops/compose.h"

/* The type that the elements are taken in. */
static gpuarr_dtype working_dtype(const gpuarr *a)
{
    const gpuarr_dtype dtype = gpuarr_dtype_of(a);
    return gpuarr_is_inexact(dtype) ? gpuarr_computing_dtype(dtype) : GPUARR_F64;
}

static const gpuarr *magnitudes(const gpuarr *a)
{
    return gpuarr_abs(gpuarr_as(a, working_dtype(a)));
}

static const gpuarr *squared_magnitudes(const gpuarr *a)
{
    if (gpuarr_is_complex(gpuarr_dtype_of(a)))
        return gpuarr_add(gpuarr_square(gpuarr_real(a)), gpuarr_square(gpuarr_imag(a)));
    return gpuarr_square(gpuarr_as(a, working_dtype(a)));
}

/* The largest of `sizes` for a positive order, or 0 if there are none; or else the smallest. */
static const gpuarr *extreme(const gpuarr *sizes, gpuarr_over over)
{
    if (over.order < 0)
        return gpuarr_min_axes(sizes, GPUARR_OVER(over));
    return gpuarr_size(sizes) > 0 ? gpuarr_max_axes(sizes, GPUARR_OVER(over))
                                  : gpuarr_sum_axes(sizes, GPUARR_OVER(over));
}

static const gpuarr *rounded_for(const gpuarr *a, const gpuarr *norm)
{
    return gpuarr_dtype_of(a) == GPUARR_F16 ? gpuarr_as(norm, GPUARR_F16) : norm;
}

static const gpuarr *unrounded_norm(const gpuarr *a, gpuarr_over over)
{
    if (over.order == 2)
        return gpuarr_sqrt(gpuarr_sum_axes(squared_magnitudes(a), GPUARR_OVER(over)));
    const gpuarr *sizes = magnitudes(a);
    if (!sizes)
        return NULL;
    if (isinf(over.order))
        return extreme(sizes, over);
    if (over.order == 0)
        return gpuarr_as(gpuarr_count_nonzero_axes(a, GPUARR_OVER(over)), gpuarr_dtype_of(sizes));
    if (over.order == 1)
        return gpuarr_sum_axes(sizes, GPUARR_OVER(over));
    const gpuarr *powers = gpuarr_pow(sizes, gpuarr_scalar(over.order));
    return gpuarr_pow(gpuarr_sum_axes(powers, GPUARR_OVER(over)), gpuarr_scalar(1 / over.order));
}

static const gpuarr *vector_norm(const gpuarr *a, gpuarr_over over)
{
    return rounded_for(a, unrounded_norm(a, over));
}

/* Those of each matrix lie along one of its two axes, and the other is left with an extent of 1. */
static const gpuarr *singular_values(const gpuarr *a, gpuarr_over over)
{
    uint32_t mask = 0;
    if (gpuarr_check_axes("matrix_norm", a->node, over.count, over.axes, &mask) != GPUARR_OK)
        return NULL;
    const int first = __builtin_ctz(mask), second = __builtin_ctz(mask & (mask - 1));
    const gpuarr *values =
        gpuarr_svdvals(gpuarr_moveaxis(gpuarr_moveaxis(a, second, -1), first, -2));
    return gpuarr_expand_dims(gpuarr_moveaxis(values, -1, first), second);
}

static const gpuarr *nuclear_norm(const gpuarr *a, gpuarr_over over)
{
    return gpuarr_sum_axes(singular_values(a, over), GPUARR_OVER(over));
}

static const gpuarr *matrix_norm(const gpuarr *a, gpuarr_over over)
{
    if (fabs(over.order) == 2)
        return extreme(singular_values(a, over), over);
    uint32_t mask = 0;
    if (gpuarr_check_axes("matrix_norm", a->node, over.count, over.axes, &mask) != GPUARR_OK)
        return NULL;
    if (fabs(over.order) != 1 && !isinf(over.order))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "the order of a matrix norm is 1, -1, 2, -2, inf or -inf, not %g",
                                over.order);
    const int *summed = &over.axes[isinf(over.order) != 0];
    const gpuarr *sums = gpuarr_sum_axes(magnitudes(a), 1, summed, true);
    return rounded_for(a, extreme(sums, over));
}

gpuarr *gpuarr_norm(const gpuarr *a)
{
    return gpuarr_norm_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false, 2);
}

gpuarr *gpuarr_norm_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims, double order)
{
    const gpuarr_over over = {naxes, axes, keepdims, order};
    if (order == 0)
        return gpuarr_without_slope(a, gpuarr_compose_over("norm", vector_norm, a, over));
    /* The steps of a root would give a gradient of NaN at 0. */
    const bool has_root = isfinite(order) && order != 1;
    return (has_root ? gpuarr_primitive_over : gpuarr_compose_over)("norm", vector_norm, a, over);
}

gpuarr *gpuarr_matrix_norm(const gpuarr *a, int row_axis, int column_axis, bool keepdims,
                           double order)
{
    return gpuarr_compose_over(
        "matrix_norm", matrix_norm, a,
        (gpuarr_over){2, (const int[]){row_axis, column_axis}, keepdims, order});
}

gpuarr *gpuarr_nuclear_norm(const gpuarr *a, int row_axis, int column_axis, bool keepdims)
{
    return gpuarr_compose_over("matrix_norm", nuclear_norm, a,
                               (gpuarr_over){2, (const int[]){row_axis, column_axis}, keepdims, 0});
}
