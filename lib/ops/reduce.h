/* Building reductions. */
#ifndef GPUARR_OPS_REDUCE_H
#define GPUARR_OPS_REDUCE_H

#include "ops/check.h"

/* A reduction of some of a node's axes, and how its result is shaped and typed. */
typedef struct gpuarr_reduce {
    gpuarr_reduction reduction;
    uint32_t axes;
    bool keepdims;
    int64_t ddof;
    gpuarr_dtype working;
} gpuarr_reduce;

/* The type that NumPy does a reduction of `dtype` in. */
gpuarr_dtype gpuarr_reduce_dtype(gpuarr_reduction reduction, gpuarr_dtype dtype);

/* float16 is reduced in float32, and then rounded. NULL and an error, which does not name the
 * operation, on failure. */
gpuarr_node *gpuarr_reduce_node(gpuarr_node *operand, gpuarr_reduce how);

#endif
