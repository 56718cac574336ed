/* Calibration: timing the host and the devices in use. */
#ifndef GPUARR_RUNTIME_MEASURE_H
#define GPUARR_RUNTIME_MEASURE_H

#include "runtime/context.h"

/* As gpuarr_calibrate_with_progress, but `callback` may be NULL. The context must be locked. */
gpuarr_status gpuarr_measure(gpuarr_context *ctx, gpuarr_progress_callback callback, void *user);

#endif
