/* Reductions of truth values, and those that pass over NaN. Where one takes two reductions, they
 * are over the same axes, and so share a kernel. */
#include <gpuarr.h>
#include <math.h>

#include "ops/compose.h"

/* An extreme needs an element, so a sum or a product stands in for it where there is none. */
static const gpuarr *any(const gpuarr *a, gpuarr_over over)
{
    const gpuarr *truths = gpuarr_as(a, GPUARR_BOOL);
    return gpuarr_size(a) > 0 ? gpuarr_max_axes(truths, GPUARR_OVER(over))
                              : gpuarr_as(gpuarr_sum_axes(truths, GPUARR_OVER(over)), GPUARR_BOOL);
}

static const gpuarr *all(const gpuarr *a, gpuarr_over over)
{
    const gpuarr *truths = gpuarr_as(a, GPUARR_BOOL);
    return gpuarr_size(a) > 0 ? gpuarr_min_axes(truths, GPUARR_OVER(over))
                              : gpuarr_as(gpuarr_prod_axes(truths, GPUARR_OVER(over)), GPUARR_BOOL);
}

static const gpuarr *count_nonzero(const gpuarr *a, gpuarr_over over)
{
    return gpuarr_sum_axes(gpuarr_as(a, GPUARR_BOOL), GPUARR_OVER(over));
}

static bool may_hold_nan(const gpuarr *a)
{
    return gpuarr_is_inexact(gpuarr_dtype_of(a));
}

static const gpuarr *nansum(const gpuarr *a, gpuarr_over over)
{
    return gpuarr_sum_axes(may_hold_nan(a) ? gpuarr_where(gpuarr_isnan(a), gpuarr_scalar(0), a) : a,
                           GPUARR_OVER(over));
}

static const gpuarr *nanmean(const gpuarr *a, gpuarr_over over)
{
    if (!may_hold_nan(a))
        return gpuarr_mean_axes(a, GPUARR_OVER(over));
    const gpuarr_dtype working = gpuarr_computing_dtype(gpuarr_dtype_of(a));
    const gpuarr *count = gpuarr_sum_axes(gpuarr_equal(a, a), GPUARR_OVER(over));
    const gpuarr *terms = gpuarr_where(gpuarr_isnan(a), gpuarr_scalar(0), gpuarr_as(a, working));
    const gpuarr *total = gpuarr_sum_axes(terms, GPUARR_OVER(over));
    return gpuarr_as(gpuarr_div(total, gpuarr_as(count, working)), gpuarr_dtype_of(a));
}

/* Each NaN becomes `loser`, which cannot be told from a real infinity without a second reduction.
 */
static const gpuarr *nan_extreme(const gpuarr *a, gpuarr_over over, double loser,
                                 gpuarr *(*extreme)(const gpuarr *, int, const int *, bool))
{
    if (!may_hold_nan(a))
        return extreme(a, GPUARR_OVER(over));
    const gpuarr *missing = gpuarr_isnan(a);
    const gpuarr *stand_in = gpuarr_is_complex(gpuarr_dtype_of(a))
                                 ? gpuarr_scalar_complex(loser, loser)
                                 : gpuarr_scalar(loser);
    const gpuarr *best = extreme(gpuarr_where(missing, stand_in, a), GPUARR_OVER(over));
    return gpuarr_where(gpuarr_min_axes(missing, GPUARR_OVER(over)), gpuarr_scalar(NAN), best);
}

static const gpuarr *nanmin(const gpuarr *a, gpuarr_over over)
{
    return nan_extreme(a, over, INFINITY, gpuarr_min_axes);
}

static const gpuarr *nanmax(const gpuarr *a, gpuarr_over over)
{
    return nan_extreme(a, over, -INFINITY, gpuarr_max_axes);
}

gpuarr *gpuarr_any(const gpuarr *a)
{
    return gpuarr_any_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_any_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("any", any, a, (gpuarr_over){naxes, axes, keepdims, 0});
}

gpuarr *gpuarr_all(const gpuarr *a)
{
    return gpuarr_all_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_all_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("all", all, a, (gpuarr_over){naxes, axes, keepdims, 0});
}

gpuarr *gpuarr_count_nonzero(const gpuarr *a)
{
    return gpuarr_count_nonzero_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_count_nonzero_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("count_nonzero", count_nonzero, a,
                               (gpuarr_over){naxes, axes, keepdims, 0});
}

gpuarr *gpuarr_nansum(const gpuarr *a)
{
    return gpuarr_nansum_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_nansum_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("nansum", nansum, a, (gpuarr_over){naxes, axes, keepdims, 0});
}

gpuarr *gpuarr_nanmean(const gpuarr *a)
{
    return gpuarr_nanmean_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_nanmean_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("nanmean", nanmean, a, (gpuarr_over){naxes, axes, keepdims, 0});
}

gpuarr *gpuarr_nanmin(const gpuarr *a)
{
    return gpuarr_nanmin_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_nanmin_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("nanmin", nanmin, a, (gpuarr_over){naxes, axes, keepdims, 0});
}

gpuarr *gpuarr_nanmax(const gpuarr *a)
{
    return gpuarr_nanmax_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_nanmax_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("nanmax", nanmax, a, (gpuarr_over){naxes, axes, keepdims, 0});
}
