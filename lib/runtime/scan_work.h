/* Scans and compactions as work. */
#ifndef GPUARR_RUNTIME_SCAN_WORK_H
#define GPUARR_RUNTIME_SCAN_WORK_H

#include "ir/compaction.h"
#include "runtime/work.h"

/* It points to its arguments. */
gpuarr_work gpuarr_work_of_compaction(const gpuarr_compaction *compaction,
                                      gpuarr_storage *const *inputs,
                                      gpuarr_storage *const output[1]);

#endif
