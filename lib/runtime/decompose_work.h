/* Describing a decomposition as work. */
#ifndef GPUARR_RUNTIME_DECOMPOSE_WORK_H
#define GPUARR_RUNTIME_DECOMPOSE_WORK_H

#include "runtime/work.h"

/* This points to its arguments. */
gpuarr_work gpuarr_work_of_decomposition(const gpuarr_decomposition *request,
                                         gpuarr_storage *const *inputs,
                                         gpuarr_storage *const output[1]);

#endif
