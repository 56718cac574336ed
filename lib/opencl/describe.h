/* Asking a device's compiler for the parameters of the user's kernels. */
#ifndef GPUARR_OPENCL_DESCRIBE_H
#define GPUARR_OPENCL_DESCRIBE_H

#include "ir/kernel.h"
#include "opencl/queue.h"

/* A source's kernels as they are on a queue's device. The list is the source's. */
gpuarr_status gpuarr_cl_signatures(gpuarr_cl_queue *queue, gpuarr_source *source,
                                   const gpuarr_signature **list);

#endif
