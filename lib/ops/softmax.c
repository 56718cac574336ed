/* Sums of exponentials. Each subtracts the largest element first, so that none overflows. */
#include <gpuarr.h>

#include "ops/compose.h"

static const gpuarr *refuse_complex(const gpuarr *a)
{
    const gpuarr_dtype_info *type = &gpuarr_dtypes[gpuarr_dtype_of(a)];
    if (type->kind != GPUARR_KIND_COMPLEX)
        return a;
    return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "the operation is not defined for %s", type->name);
}

/* Found in the type of `a`, so that no cast of the whole array has two readers. */
static const gpuarr *peak_of(const gpuarr *a, gpuarr_over over, gpuarr_dtype working)
{
    return gpuarr_as(gpuarr_max_axes(refuse_complex(a), over.count, over.axes, true), working);
}

static const gpuarr *softmax(const gpuarr *a, gpuarr_over over)
{
    const gpuarr_dtype dtype = gpuarr_lift(gpuarr_dtype_of(a), GPUARR_KIND_FLOAT);
    const gpuarr_dtype working = gpuarr_computing_dtype(dtype);
    const gpuarr *peak = peak_of(a, over, working);
    const gpuarr *e = gpuarr_exp(gpuarr_sub(gpuarr_as(a, working), peak));
    const gpuarr *total = gpuarr_sum_axes(e, GPUARR_OVER(over));
    /* Long rows take several passes, and finding the powers again is quicker than storing them. */
    if (total && gpuarr_size(a) / GPUARR_LONGEST_FOLD > gpuarr_size(total))
        e = gpuarr_exp(gpuarr_sub(gpuarr_as(a, working), peak));
    return gpuarr_as(gpuarr_div(e, total), dtype);
}

/* As in SciPy, an infinite peak is not subtracted, so the finite elements beside it give -inf. */
static const gpuarr *log_softmax(const gpuarr *a, gpuarr_over over)
{
    const gpuarr_dtype dtype = gpuarr_lift(gpuarr_dtype_of(a), GPUARR_KIND_FLOAT);
    const gpuarr_dtype working = gpuarr_computing_dtype(dtype);
    const gpuarr *peak = peak_of(a, over, working);
    const gpuarr *shift = gpuarr_where(gpuarr_isfinite(peak), peak, gpuarr_scalar(0));
    const gpuarr *x = gpuarr_sub(gpuarr_as(a, working), shift);
    const gpuarr *total = gpuarr_sum_axes(gpuarr_exp(x), GPUARR_OVER(over));
    return gpuarr_as(gpuarr_sub(x, gpuarr_log(total)), dtype);
}

/* The peak's own term, 1, stays out of the sum and is added by log1p, so terms far below it still
 * count. Its ties are counted, not subtracted from it, which serves infinities too. */
static const gpuarr *logsumexp(const gpuarr *a, gpuarr_over over)
{
    const gpuarr_dtype dtype =
        gpuarr_is_inexact(gpuarr_dtype_of(a)) ? gpuarr_dtype_of(a) : GPUARR_F64;
    if (gpuarr_size(a) == 0)
        return gpuarr_log(gpuarr_sum_axes(gpuarr_as(refuse_complex(a), dtype), GPUARR_OVER(over)));
    const gpuarr_dtype working = gpuarr_computing_dtype(dtype);
    const gpuarr *peak = peak_of(a, over, working);
    const gpuarr *x = gpuarr_as(a, working);
    const gpuarr *is_tie = gpuarr_equal(x, peak);
    const gpuarr *terms = gpuarr_where(is_tie, gpuarr_scalar(0), gpuarr_exp(gpuarr_sub(x, peak)));
    const gpuarr *ties = gpuarr_sum_axes(gpuarr_as(is_tie, working), over.count, over.axes, true);
    const gpuarr *rest = gpuarr_add(gpuarr_sum_axes(terms, over.count, over.axes, true),
                                    gpuarr_sub(ties, gpuarr_scalar(1)));
    const gpuarr *result = gpuarr_as(gpuarr_add(peak, gpuarr_log1p(rest)), dtype);
    return over.keepdims ? result : gpuarr_squeeze_axes(result, over.count, over.axes);
}

gpuarr *gpuarr_softmax(const gpuarr *a)
{
    return gpuarr_softmax_axes(a, gpuarr_ndim(a), gpuarr_every_axis);
}

gpuarr *gpuarr_softmax_axes(const gpuarr *a, int naxes, const int *axes)
{
    return gpuarr_primitive_over("softmax", softmax, a, (gpuarr_over){naxes, axes, true, 0});
}

gpuarr *gpuarr_log_softmax(const gpuarr *a)
{
    return gpuarr_log_softmax_axes(a, gpuarr_ndim(a), gpuarr_every_axis);
}

gpuarr *gpuarr_log_softmax_axes(const gpuarr *a, int naxes, const int *axes)
{
    return gpuarr_primitive_over("log_softmax", log_softmax, a,
                                 (gpuarr_over){naxes, axes, true, 0});
}

gpuarr *gpuarr_logsumexp(const gpuarr *a)
{
    return gpuarr_logsumexp_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_logsumexp_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_primitive_over("logsumexp", logsumexp, a,
                                 (gpuarr_over){naxes, axes, keepdims, 0});
}
