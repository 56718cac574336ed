/* What the convolve routine of a back end is asked to do. */
#ifndef GPUARR_IR_CONVOLUTION_H
#define GPUARR_IR_CONVOLUTION_H

#include "ir/dtype.h"

typedef struct gpuarr_convolution {
    gpuarr_dtype dtype;
} gpuarr_convolution;

#endif
