/* Turning a source into a kernel, through the disk cache. */
#ifndef GPUARR_OPENCL_BUILD_H
#define GPUARR_OPENCL_BUILD_H

#include "opencl/launch.h"

/* A kernel that the caller releases, or NULL and an error. `args` are those of its first launch. */
cl_kernel gpuarr_cl_build(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                          const gpuarr_cl_args *args);

/* Passes a source to the context's explain callback. */
void gpuarr_cl_show_source(const gpuarr_cl_queue *queue, const gpuarr_cl_source *source);

#endif
