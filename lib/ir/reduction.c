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
    if (isfinite(neutral))
        return gpuarr_value_cast((gpuarr_value){.f64 = neutral}, GPUARR_F64, dtype);
    if (gpuarr_is_inexact(dtype))
        return gpuarr_value_cast((gpuarr_value){.c128 = {neutral, neutral}}, GPUARR_C128, dtype);
    return neutral > 0 ? gpuarr_value_cast((gpuarr_value){.u64 = gpuarr_dtype_most(dtype)},
                                           GPUARR_U64, dtype)
                       : gpuarr_value_cast((gpuarr_value){.i64 = gpuarr_dtype_least(dtype)},
                                           GPUARR_I64, dtype);
}
