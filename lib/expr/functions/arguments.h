/* A call's arguments, as the operations take them. */
#ifndef GPUARR_EXPR_FUNCTIONS_ARGUMENTS_H
#define GPUARR_EXPR_FUNCTIONS_ARGUMENTS_H

#include <limits.h>

#include "base/arith.h"
#include "expr/call.h"
#include "ops/compose.h"

/* The two arguments that list the axes of `a` which `axis` names: all of them for None. */
#define GPUARR_AXES_OF(a, axis) \
    (axis).none ? gpuarr_ndim(a) : (axis).count, (axis).none ? gpuarr_every_axis : (axis).axes

/* An `int` argument as one axis. What an int cannot hold stays out of range. None gives the axis of
 * a flattened array. */
static inline int gpuarr_one_axis(const gpuarr_call_argument *axis)
{
    return axis->none ? 0 : (int)gpuarr_clamp(axis->integer, INT_MIN, INT_MAX);
}

/* The array that has that axis. */
static inline const gpuarr *gpuarr_flat_if_none(const gpuarr *a, const gpuarr_call_argument *axis)
{
    return axis->none ? gpuarr_flat(a) : a;
}

static inline gpuarr_dtype gpuarr_dtype_or(const gpuarr_call_argument *dtype,
                                           gpuarr_dtype otherwise)
{
    return dtype->none ? otherwise : dtype->dtype;
}

/* Which of `words`, which ends with NULL, the argument called `name` is: the first for None, where
 * that is its default. -1 and an error for anything else. */
int gpuarr_choose(const gpuarr_call *call, int index, const char *name, const char *const *words);

#endif
