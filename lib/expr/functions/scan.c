/* The running totals of the language, and its functions that find and select true elements. */
#include <gpuarr.h>

#include "expr/functions/arguments.h"

/* The arguments are a, axis and dtype. Small integers wrap around as their wider totals do. */
static gpuarr_term running(const gpuarr_call *call, gpuarr *(*scan)(const gpuarr *, int))
{
    const gpuarr_call_argument *axis = &call->args[1];
    const gpuarr_call_argument *dtype = &call->args[2];
    const gpuarr *a = call->args[0].array;
    /* A cast to integers would make a number of NaN. */
    if (!dtype->none && (scan == gpuarr_nancumsum_axis || scan == gpuarr_nancumprod_axis))
        a = gpuarr_where(gpuarr_isnan(a), gpuarr_scalar_bool(scan == gpuarr_nancumprod_axis), a);
    a = dtype->none ? a : gpuarr_as(a, dtype->dtype);
    gpuarr *totals = scan(gpuarr_flat_if_none(a, axis), gpuarr_one_axis(axis));
    const bool is_wider = !dtype->none && gpuarr_dtype_of(totals) != dtype->dtype;
    return gpuarr_array_term(is_wider ? gpuarr_astype(totals, dtype->dtype) : totals);
}

static gpuarr_term cumsum(const gpuarr_call *call)
{
    return running(call, gpuarr_cumsum_axis);
}

static gpuarr_term cumprod(const gpuarr_call *call)
{
    return running(call, gpuarr_cumprod_axis);
}

static gpuarr_term nancumsum(const gpuarr_call *call)
{
    return running(call, gpuarr_nancumsum_axis);
}

static gpuarr_term nancumprod(const gpuarr_call *call)
{
    return running(call, gpuarr_nancumprod_axis);
}

static gpuarr_term nonzero(const gpuarr_call *call)
{
    gpuarr *indices[GPUARR_MAX_DIMS];
    if (gpuarr_nonzero(call->args[0].array, indices) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    return gpuarr_arrays_term(call->work, gpuarr_ndim(call->args[0].array), indices);
}

static gpuarr_term where(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    if (args[1].none != args[2].none)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "where: give both x and y, or neither");
    return args[1].none
               ? nonzero(call)
               : gpuarr_array_term(gpuarr_where(args[0].array, args[1].array, args[2].array));
}

static gpuarr_term compress(const gpuarr_call *call)
{
    const gpuarr_call_argument *axis = &call->args[2];
    const gpuarr *a = call->args[1].array;
    return gpuarr_array_term(
        gpuarr_compress(call->args[0].array, gpuarr_flat_if_none(a, axis), gpuarr_one_axis(axis)));
}

const gpuarr_function gpuarr_scan_functions[] = {
    {"cumsum", "a, axis: int = None, dtype: dtype = None", cumsum, {0}},
    {"cumprod", "a, axis: int = None, dtype: dtype = None", cumprod, {0}},
    {"nancumsum", "a, axis: int = None, dtype: dtype = None", nancumsum, {0}},
    {"nancumprod", "a, axis: int = None, dtype: dtype = None", nancumprod, {0}},
    {"nonzero", "a", nonzero, {0}},
    {"where", "condition: operand, x: operand = None, y: operand = None", where, {0}},
    {"flatnonzero", "a", gpuarr_apply_unary, .operation.unary = gpuarr_flatnonzero},
    {"argwhere", "a", gpuarr_apply_unary, .operation.unary = gpuarr_argwhere},
    {"compress", "condition, a, axis: int = None", compress, {0}},
    {"extract", "condition, arr", gpuarr_apply_binary, .operation.binary = gpuarr_extract},
    {0},
};
