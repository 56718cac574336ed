/* The reductions of the language. NumPy has `out` among their positional parameters, so those that
 * would follow it are given by name. */
#include <gpuarr.h>

#include "expr/call.h"
#include "ir/dtype.h"

#define EXTREME(function) \
    "a, axis: axes = None, *, keepdims: bool = False", extreme, .operation.reduce = (function)
#define TOTAL(function)                                                            \
    "a, axis: axes = None, dtype: dtype = None, *, keepdims: bool = False", total, \
        .operation.reduce = (function)
#define SPREAD(function)                                                                           \
    "a, axis: axes = None, dtype: dtype = None, *, keepdims: bool = False, ddof: int = 0", spread, \
        .operation.spread = (function)

/* The second argument, with None spelled out as every axis of the first. */
static gpuarr_argument axes_of(const gpuarr_call *call)
{
    if (!call->args[1].none)
        return call->args[1];
    gpuarr_argument all = {.count = gpuarr_ndim(call->args[0].array)};
    for (int axis = 0; axis < all.count; axis++)
        all.axes[axis] = axis;
    return all;
}

static gpuarr *cast(gpuarr *a, const gpuarr_argument *dtype)
{
    return dtype->none ? a : gpuarr_astype(a, dtype->dtype);
}

static gpuarr_term extreme(const gpuarr_call *call)
{
    const gpuarr_argument axis = axes_of(call);
    return gpuarr_array_term(call->function->operation.reduce(call->args[0].array, axis.count,
                                                              axis.axes, call->args[2].truth));
}

static gpuarr_term total(const gpuarr_call *call)
{
    const gpuarr_argument axis = axes_of(call);
    const gpuarr_argument *dtype = &call->args[2];
    gpuarr *result = call->function->operation.reduce(cast(call->args[0].array, dtype), axis.count,
                                                      axis.axes, call->args[3].truth);
    return gpuarr_array_term(cast(result, dtype));
}

static gpuarr_term spread(const gpuarr_call *call)
{
    const gpuarr_argument axis = axes_of(call);
    const gpuarr_argument *dtype = &call->args[2];
    if (!dtype->none && !gpuarr_is_float(dtype->dtype))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE, "%s: dtype: expected a float type, not %s",
                                call->function->name, gpuarr_dtype_name(dtype->dtype));
    return gpuarr_array_term(
        call->function->operation.spread(cast(call->args[0].array, dtype), axis.count, axis.axes,
                                         call->args[3].truth, call->args[4].integer));
}

const gpuarr_function gpuarr_reduce_functions[] = {
    {"sum", TOTAL(gpuarr_sum_axes)},         {"prod", TOTAL(gpuarr_prod_axes)},
    {"mean", TOTAL(gpuarr_mean_axes)},       {"var", SPREAD(gpuarr_var_axes)},
    {"std", SPREAD(gpuarr_std_axes)},        {"min", EXTREME(gpuarr_min_axes)},
    {"amin", EXTREME(gpuarr_min_axes)},      {"max", EXTREME(gpuarr_max_axes)},
    {"amax", EXTREME(gpuarr_max_axes)},      {"argmin", EXTREME(gpuarr_argmin_axes)},
    {"argmax", EXTREME(gpuarr_argmax_axes)}, {"nanvar", SPREAD(gpuarr_nanvar_axes)},
    {"nanstd", SPREAD(gpuarr_nanstd_axes)},  {0},
};
