/* Describing sorting and searching as work. */
#ifndef GPUARR_RUNTIME_SORT_WORK_H
#define GPUARR_RUNTIME_SORT_WORK_H

#include "ir/sorting.h"
#include "runtime/work.h"

/* These point to their arguments. */
gpuarr_work gpuarr_work_of_sorting(const gpuarr_sorting *sorting, gpuarr_storage *const input[1],
                                   gpuarr_storage *const output[1]);
gpuarr_work gpuarr_work_of_search(const gpuarr_search *search, gpuarr_storage *const inputs[2],
                                  gpuarr_storage *const output[1]);

#endif
