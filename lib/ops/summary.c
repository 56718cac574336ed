/* Reductions of truth values, and reductions and running totals that pass over NaN. Where one takes
 * two reductions, they are over the same axes, and so share a kernel. */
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

static const gpuarr *without_nan(const gpuarr *a, double stand_in)
{
    return may_hold_nan(a) ? gpuarr_where(gpuarr_isnan(a), gpuarr_scalar(stand_in), a) : a;
}

static const gpuarr *nansum(const gpuarr *a, gpuarr_over over)
{
    return gpuarr_sum_axes(without_nan(a, 0), GPUARR_OVER(over));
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

/* In two passes. The `order` is the degrees of freedom that are lost. */
static const gpuarr *wide_nanvar(const gpuarr *a, gpuarr_over over)
{
    const gpuarr *x = gpuarr_as(a, gpuarr_computing_dtype(gpuarr_dtype_of(a)));
    const gpuarr *missing = gpuarr_isnan(a), *zero = gpuarr_scalar(0);
    const gpuarr *mean = gpuarr_nanmean_axes(x, over.count, over.axes, true);
    const gpuarr *gaps = gpuarr_where(missing, zero, gpuarr_sub(x, mean));
    const gpuarr *squares = gpuarr_real(gpuarr_mul(gaps, gpuarr_conj(gaps)));
    const gpuarr *total = gpuarr_sum_axes(squares, GPUARR_OVER(over));
    const gpuarr *count = gpuarr_sum_axes(gpuarr_logical_not(missing), GPUARR_OVER(over));
    const gpuarr *freedom =
        gpuarr_sub(gpuarr_as(count, gpuarr_dtype_of(total)), gpuarr_scalar(over.order));
    return gpuarr_div(total,
                      gpuarr_where(gpuarr_greater(freedom, zero), freedom, gpuarr_scalar(NAN)));
}

static const gpuarr *narrowed(const gpuarr *spread, const gpuarr *a)
{
    return gpuarr_dtype_of(a) == GPUARR_F16 ? gpuarr_as(spread, GPUARR_F16) : spread;
}

static const gpuarr *nanvar(const gpuarr *a, gpuarr_over over)
{
    return narrowed(wide_nanvar(a, over), a);
}

static const gpuarr *nanstd(const gpuarr *a, gpuarr_over over)
{
    return narrowed(gpuarr_sqrt(wide_nanvar(a, over)), a);
}

/* Each NaN becomes `loser`, which only a second reduction can tell from a real infinity. */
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

gpuarr *gpuarr_nanvar(const gpuarr *a)
{
    return gpuarr_nanvar_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false, 0);
}

gpuarr *gpuarr_nanvar_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims, int64_t ddof)
{
    if (a && !may_hold_nan(a))
        return gpuarr_named("nanvar", gpuarr_var_axes(a, naxes, axes, keepdims, ddof));
    return gpuarr_compose_over("nanvar", nanvar, a,
                               (gpuarr_over){naxes, axes, keepdims, (double)ddof});
}

gpuarr *gpuarr_nanstd(const gpuarr *a)
{
    return gpuarr_nanstd_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false, 0);
}

gpuarr *gpuarr_nanstd_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims, int64_t ddof)
{
    if (a && !may_hold_nan(a))
        return gpuarr_named("nanstd", gpuarr_std_axes(a, naxes, axes, keepdims, ddof));
    return gpuarr_compose_over("nanstd", nanstd, a,
                               (gpuarr_over){naxes, axes, keepdims, (double)ddof});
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

/* A running total along `axis`, or of all elements if that is NULL. NaN becomes `neutral`. */
static gpuarr *nan_scan(const char *operation, gpuarr *(*scan)(const gpuarr *, int), double neutral,
                        const gpuarr *a, const int *axis)
{
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 1, &a);
    if (!scope)
        return NULL;
    const gpuarr *terms = without_nan(a, neutral);
    return gpuarr_compose_end(operation, scope,
                              axis ? scan(terms, *axis) : scan(gpuarr_flat(terms), 0));
}

gpuarr *gpuarr_nancumsum(const gpuarr *a)
{
    return nan_scan("nancumsum", gpuarr_cumsum_axis, 0, a, NULL);
}

gpuarr *gpuarr_nancumsum_axis(const gpuarr *a, int axis)
{
    return nan_scan("nancumsum", gpuarr_cumsum_axis, 0, a, &axis);
}

gpuarr *gpuarr_nancumprod(const gpuarr *a)
{
    return nan_scan("nancumprod", gpuarr_cumprod_axis, 1, a, NULL);
}

gpuarr *gpuarr_nancumprod_axis(const gpuarr *a, int axis)
{
    return nan_scan("nancumprod", gpuarr_cumprod_axis, 1, a, &axis);
}
