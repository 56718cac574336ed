/* The reductions of the language. NumPy has `out` among their positional parameters, so those that
 * would follow it are given by name. */
#include <gpuarr.h>

#include "expr/functions/arguments.h"

#define PLAIN(function) \
    "a, axis: axes = None, *, keepdims: bool = False", plain, .operation.reduce = (function)
#define TOTAL_BY(apply, function)                                                  \
    "a, axis: axes = None, dtype: dtype = None, *, keepdims: bool = False", apply, \
        .operation.reduce = (function)
#define TOTAL(function) TOTAL_BY(total, function)
#define SPREAD(function)                                                                           \
    "a, axis: axes = None, dtype: dtype = None, *, keepdims: bool = False, ddof: int = 0", spread, \
        .operation.spread = (function)

static gpuarr_term plain(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const gpuarr *a = args[0].array;
    return gpuarr_array_term(
        call->function->operation.reduce(a, GPUARR_AXES_OF(a, args[1]), args[2].truth));
}

/* The elements are cast to any `dtype`, and so is the result. */
static gpuarr_term total_of(const gpuarr_call *call, const gpuarr *a)
{
    const gpuarr_call_argument *args = call->args, *dtype = &args[2];
    gpuarr *result = call->function->operation.reduce(dtype->none ? a : gpuarr_as(a, dtype->dtype),
                                                      GPUARR_AXES_OF(a, args[1]), args[3].truth);
    return gpuarr_array_term(dtype->none ? result : gpuarr_astype(result, dtype->dtype));
}

static gpuarr_term total(const gpuarr_call *call)
{
    return total_of(call, call->args[0].array);
}

static bool is_cast_to_integers(const gpuarr_call *call)
{
    return !call->args[2].none && !gpuarr_is_inexact(call->args[2].dtype);
}

static gpuarr_term refuse_dtype(const gpuarr_call *call)
{
    return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE, "%s: dtype: expected a float type, not %s",
                            call->function->name, gpuarr_dtype_name(call->args[2].dtype));
}

/* NaN is dropped before a cast to integers, which would make a number of it. */
static gpuarr_term nansum(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    if (is_cast_to_integers(call))
        a = gpuarr_where(gpuarr_isnan(a), gpuarr_scalar_bool(false), a);
    return total_of(call, a);
}

static gpuarr_term nanmean(const gpuarr_call *call)
{
    return is_cast_to_integers(call) ? refuse_dtype(call) : total(call);
}

static gpuarr_term spread(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args, *dtype = &args[2];
    if (!dtype->none && !gpuarr_is_float(dtype->dtype))
        return refuse_dtype(call);
    const gpuarr *a = dtype->none ? args[0].array : gpuarr_as(args[0].array, dtype->dtype);
    return gpuarr_array_term(call->function->operation.spread(a, GPUARR_AXES_OF(a, args[1]),
                                                              args[3].truth, args[4].integer));
}

const gpuarr_function gpuarr_reduce_functions[] = {
    {"sum", TOTAL(gpuarr_sum_axes)},
    {"prod", TOTAL(gpuarr_prod_axes)},
    {"mean", TOTAL(gpuarr_mean_axes)},
    {"var", SPREAD(gpuarr_var_axes)},
    {"std", SPREAD(gpuarr_std_axes)},
    {"min", PLAIN(gpuarr_min_axes)},
    {"amin", PLAIN(gpuarr_min_axes)},
    {"max", PLAIN(gpuarr_max_axes)},
    {"amax", PLAIN(gpuarr_max_axes)},
    {"argmin", PLAIN(gpuarr_argmin_axes)},
    {"argmax", PLAIN(gpuarr_argmax_axes)},

    {"nansum", TOTAL_BY(nansum, gpuarr_nansum_axes)},
    {"nanmean", TOTAL_BY(nanmean, gpuarr_nanmean_axes)},
    {"nanvar", SPREAD(gpuarr_nanvar_axes)},
    {"nanstd", SPREAD(gpuarr_nanstd_axes)},
    {"nanmin", PLAIN(gpuarr_nanmin_axes)},
    {"nanmax", PLAIN(gpuarr_nanmax_axes)},

    {"any", PLAIN(gpuarr_any_axes)},
    {"all", PLAIN(gpuarr_all_axes)},
    {"count_nonzero", PLAIN(gpuarr_count_nonzero_axes)},
    {"median", PLAIN(gpuarr_median_axes)},
    {"logsumexp", PLAIN(gpuarr_logsumexp_axes)},
    {0},
};
