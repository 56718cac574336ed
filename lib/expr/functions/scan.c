/* The running totals of the language, and its functions that find and select true elements. */
#include <gpuarr.h>
#include <limits.h>

#include "base/arith.h"
#include "expr/call.h"

static gpuarr *flattened(const gpuarr *a)
{
    return gpuarr_reshape(a, 1, (const int64_t[]){gpuarr_size(a)});
}

/* One that is too large for an int is out of range in any case. */
static int axis_of(const gpuarr_argument *axis)
{
    return axis->none ? 0 : (int)gpuarr_clamp(axis->integer, INT_MIN, INT_MAX);
}

static gpuarr_term nonzero(const gpuarr_call *call)
{
    gpuarr *indices[GPUARR_MAX_DIMS];
    gpuarr_term terms[GPUARR_MAX_DIMS];
    if (gpuarr_nonzero(call->args[0].array, indices) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    const int rank = gpuarr_ndim(call->args[0].array);
    for (int axis = 0; axis < rank; axis++)
        terms[axis] = gpuarr_array_term(indices[axis]);
    return gpuarr_items_term(call->work, GPUARR_TERM_TUPLE, rank, terms);
}

static gpuarr_term where(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    if (args[1].none != args[2].none)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "where: give both x and y, or neither");
    return args[1].none
               ? nonzero(call)
               : gpuarr_array_term(gpuarr_where(args[0].array, args[1].array, args[2].array));
}

static gpuarr_term compress(const gpuarr_call *call)
{
    const gpuarr_argument *axis = &call->args[2];
    const gpuarr *a = call->args[1].array;
    return gpuarr_array_term(
        gpuarr_compress(call->args[0].array, axis->none ? flattened(a) : a, axis_of(axis)));
}

const gpuarr_function gpuarr_scan_functions[] = {
    {.name = "nonzero", "a", nonzero},
    {.name = "where", "condition: operand, x: operand = None, y: operand = None", where},
    {"flatnonzero", "a", gpuarr_apply_unary, .operation.unary = gpuarr_flatnonzero},
    {"argwhere", "a", gpuarr_apply_unary, .operation.unary = gpuarr_argwhere},
    {.name = "compress", "condition, a, axis: int = None", compress},
    {"extract", "condition, arr", gpuarr_apply_binary, .operation.binary = gpuarr_extract},
    {0},
};
