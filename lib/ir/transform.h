/* What the fft routine of a back end is asked to do. */
#ifndef GPUARR_IR_TRANSFORM_H
#define GPUARR_IR_TRANSFORM_H

#include "ir/dtype.h"

typedef struct gpuarr_transform {
    gpuarr_dtype dtype;
} gpuarr_transform;

#endif
