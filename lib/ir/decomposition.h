/* What the decompose routine of a back end is asked to do. */
#ifndef GPUARR_IR_DECOMPOSITION_H
#define GPUARR_IR_DECOMPOSITION_H

#include "ir/dtype.h"

typedef struct gpuarr_decomposition {
    gpuarr_dtype dtype;
} gpuarr_decomposition;

#endif
