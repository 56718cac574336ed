/* Building and launching the user's kernels. */
#ifndef GPUARR_OPENCL_INVOKE_H
#define GPUARR_OPENCL_INVOKE_H

#include "ir/kernel.h"
#include "opencl/queue.h"

/* Builds each kernel of a source. */
gpuarr_status gpuarr_cl_build_source(gpuarr_cl_queue *queue, gpuarr_source *source);

/* Builds a launch's kernel, and fails if the launch is more than the device can take. */
gpuarr_status gpuarr_cl_prepare(gpuarr_cl_queue *queue, const gpuarr_invocation *invocation);

/* The same, and starts it. */
gpuarr_status gpuarr_cl_invoke(gpuarr_cl_queue *queue, const gpuarr_invocation *invocation,
                               void *const *inputs, void *const *outputs);

#endif
