/* Describing convolution and pooling as work. */
#ifndef GPUARR_RUNTIME_CONVOLVE_WORK_H
#define GPUARR_RUNTIME_CONVOLVE_WORK_H

#include "ir/convolution.h"
#include "runtime/work.h"

/* This points to its arguments. */
gpuarr_work gpuarr_work_of_convolution(const gpuarr_convolution *request,
                                       gpuarr_storage *const *inputs,
                                       gpuarr_storage *const output[1]);

#endif
