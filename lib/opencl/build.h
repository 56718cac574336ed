/* Turning a source into a kernel, with a compile only if nobody has made one. */
#ifndef GPUARR_OPENCL_BUILD_H
#define GPUARR_OPENCL_BUILD_H

#include "opencl/launch.h"

/* A built program, which the kernels that come from it share. */
typedef struct gpuarr_cl_program gpuarr_cl_program;

/* A kernel and its program, both of which the caller releases; or NULL and an error. `args` are
 * those of its first launch. */
cl_kernel gpuarr_cl_build(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                          const gpuarr_cl_args *args, gpuarr_cl_program **program);

void gpuarr_cl_release_program(gpuarr_cl_program *program);

#endif
