/* Scans and compactions as work. */
#ifndef GPUARR_RUNTIME_SCAN_WORK_H
#define GPUARR_RUNTIME_SCAN_WORK_H

#include "ir/compaction.h"
#include "ir/scan.h"
#include "runtime/work.h"

/* These point to their arguments. */
gpuarr_work gpuarr_work_of_scan(const gpuarr_scan *scan, gpuarr_storage *const input[1],
                                gpuarr_storage *const output[1]);
gpuarr_work gpuarr_work_of_compaction(const gpuarr_compaction *compaction,
                                      gpuarr_storage *const *inputs,
                                      gpuarr_storage *const output[1]);

#endif
