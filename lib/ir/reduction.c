/* The table of reductions. */
#include "ir/reduction.h"

#include <math.h>

const gpuarr_reduction_info gpuarr_reductions[GPUARR_REDUCTION_COUNT] = {
    [GPUARR_REDUCE_NONE] = {.name = "none"},
    [GPUARR_REDUCE_SUM] = {"sum", GPUARR_STATE_TOTAL, GPUARR_OP_ADD, 0, .cost = 1},
    [GPUARR_REDUCE_PROD] = {"prod", GPUARR_STATE_TOTAL, GPUARR_OP_MUL, 1, .cost = 1},
    [GPUARR_REDUCE_MIN] = {"min", GPUARR_STATE_TOTAL, GPUARR_OP_MINIMUM, INFINITY, .cost = 1},
    [GPUARR_REDUCE_MAX] = {"max", GPUARR_STATE_TOTAL, GPUARR_OP_MAXIMUM, -INFINITY, .cost = 1},
    [GPUARR_REDUCE_MEAN] = {"mean", GPUARR_STATE_TOTAL, GPUARR_OP_ADD, .divides = true, .cost = 1},
    [GPUARR_REDUCE_VAR] = {"var", GPUARR_STATE_MOMENTS, .divides = true, .cost = 4},
    [GPUARR_REDUCE_STD] = {"std", GPUARR_STATE_MOMENTS, .divides = true, .roots = true, .cost = 4},
    [GPUARR_REDUCE_ARGMIN] = {"argmin", GPUARR_STATE_WINNER, GPUARR_OP_LESS, INFINITY, .cost = 3},
    [GPUARR_REDUCE_ARGMAX] = {"argmax", GPUARR_STATE_WINNER, GPUARR_OP_GREATER, -INFINITY,
                              .cost = 3},
};

gpuarr_value gpuarr_reduction_neutral(gpuarr_reduction reduction, gpuarr_dtype dtype)
{
    const double neutral = gpuarr_reductions[reduction].neutral;
    if (gpuarr_is_float(dtype) || isfinite(neutral))
        return gpuarr_value_cast((gpuarr_value){.f64 = neutral}, GPUARR_F64, dtype);
    const int64_t most = INT64_MAX >> (64 - 8 * gpuarr_dtypes[dtype].size);
    const int64_t least = gpuarr_dtypes[dtype].kind == GPUARR_KIND_SIGNED ? -most - 1 : 0;
    return gpuarr_value_cast((gpuarr_value){.i64 = neutral > 0 ? most : least}, GPUARR_I64, dtype);
}
