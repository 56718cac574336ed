/* Filling the disk cache on purpose, when a kernel that is left out of it is an error. */
#ifndef GPUARR_RUNTIME_CACHE_API_H
#define GPUARR_RUNTIME_CACHE_API_H

#include <gpuarr/device.h>

/* Checks that there is a cache, and has the preferred device forget the kernels that it holds, so
 * that the next work goes to the disk for each. Returns that device, or NULL and an error. */
gpuarr_device *gpuarr_begin_warming(gpuarr_context *ctx);

/* Fails if some kernel since then has not been stored. */
gpuarr_status gpuarr_end_warming(gpuarr_context *ctx);

#endif
