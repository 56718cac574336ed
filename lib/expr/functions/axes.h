/* Arguments that name axes, as the operations take them. */
#ifndef GPUARR_EXPR_FUNCTIONS_AXES_H
#define GPUARR_EXPR_FUNCTIONS_AXES_H

#include <limits.h>

#include "base/arith.h"
#include "expr/call.h"
#include "ops/compose.h"

/* The two arguments that list the axes of `a` which `axis` names: all of them for None. */
#define GPUARR_AXES_OF(a, axis) \
    (axis).none ? gpuarr_ndim(a) : (axis).count, (axis).none ? gpuarr_every_axis : (axis).axes

/* An `int` argument as one axis. What an int cannot hold stays out of range. */
static inline int gpuarr_one_axis(const gpuarr_argument *axis)
{
    return (int)gpuarr_clamp(axis->integer, INT_MIN, INT_MAX);
}

#endif
