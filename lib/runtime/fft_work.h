/* Describing a Fourier transform as work. */
#ifndef GPUARR_RUNTIME_FFT_WORK_H
#define GPUARR_RUNTIME_FFT_WORK_H

#include "ir/transform.h"
#include "runtime/work.h"

/* It points to its arguments. */
gpuarr_work gpuarr_work_of_transform(const gpuarr_transform *request,
                                     gpuarr_storage *const input[1],
                                     gpuarr_storage *const output[1]);

#endif
