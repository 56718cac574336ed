/* One context's hold on one device: an in-order queue, a pool, and the kernels built so far. */
#ifndef GPUARR_OPENCL_QUEUE_H
#define GPUARR_OPENCL_QUEUE_H

#include "opencl/discover.h"

typedef struct gpuarr_cl_kernel gpuarr_cl_kernel;

enum {
    GPUARR_CL_KERNEL_BUCKETS = 1024
};

typedef struct gpuarr_cl_queue {
    gpuarr_backend backend;
    gpuarr_cl_device *device;
    cl_command_queue commands;
    int64_t enqueued;  /* launches so far */
    cl_event backstop; /* a marker some launches back, which bounds what is queued */
    gpuarr_cl_kernel *kernels[GPUARR_CL_KERNEL_BUCKETS];
} gpuarr_cl_queue;

static inline gpuarr_cl_queue *gpuarr_cl_queue_of(gpuarr_backend *backend)
{
    return (gpuarr_cl_queue *)backend;
}

/* Whether kernels should be shaped for a GPU, with many small work-items, or for a CPU. */
bool gpuarr_cl_wants_gpu_shape(const gpuarr_cl_queue *queue);

/* GPUARR_OK for CL_SUCCESS. Otherwise sets an error that names the device, `call` and the code. */
gpuarr_status gpuarr_cl_check(const gpuarr_cl_device *device, const char *call, cl_int code);

/* Follows whatever enqueues a kernel: starts it, and keeps the queue from growing without bound. */
gpuarr_status gpuarr_cl_submit(gpuarr_cl_queue *queue);

#endif
