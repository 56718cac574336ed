/* One context's hold on one device: an in-order queue, a pool, and the kernels built so far. */
#ifndef GPUARR_OPENCL_QUEUE_H
#define GPUARR_OPENCL_QUEUE_H

#include "opencl/discover.h"

typedef struct gpuarr_cl_kernel gpuarr_cl_kernel;
typedef struct gpuarr_cl_foreign gpuarr_cl_foreign;
typedef struct gpuarr_cl_watch gpuarr_cl_watch;
typedef struct gpuarr_cl_fft_plan gpuarr_cl_fft_plan;

enum {
    GPUARR_CL_KERNEL_BUCKETS = 1024
};

typedef struct gpuarr_cl_queue {
    gpuarr_backend backend;
    gpuarr_cl_device *device;
    cl_command_queue commands;
    int64_t largest_group; /* the device's, or less while a request is tried again: see queue.c */
    int64_t enqueued;      /* launches so far */
    cl_event backstop;     /* a marker some launches back, which bounds what is queued */

    /* The commands that are being timed. See watch.h. */
    gpuarr_cl_watch *watches;
    int watch_count;
    bool has_profiling;
    double busy_until;
    gpuarr_track track;

    _Atomic cl_int unreported; /* a failure of queued work that no caller has been told of */
    gpuarr_cl_foreign *pinned; /* a list of the page-locked memory */
    gpuarr_buffer *ring;       /* that large transfers go through, or NULL */
    int64_t unstaged;          /* bytes that could have gone through it */
    gpuarr_cl_kernel *kernels[GPUARR_CL_KERNEL_BUCKETS];
    int64_t kernel_count, kernel_uses;
    gpuarr_cl_fft_plan *fft_plans; /* a list, whose tables are from the pool */
} gpuarr_cl_queue;

static inline gpuarr_cl_queue *gpuarr_cl_queue_of(gpuarr_backend *backend)
{
    return (gpuarr_cl_queue *)backend;
}

/* Whether kernels should be shaped for a GPU, with many small work-items, or for a CPU. */
bool gpuarr_cl_wants_gpu_shape(const gpuarr_cl_queue *queue);

/* The largest power of two up to `wanted` that a work-group can have, if each work-item takes
 * `item_bytes` of local memory, which may be none. */
int64_t gpuarr_cl_group_within(const gpuarr_cl_queue *queue, int64_t wanted, int64_t item_bytes);

/* Whether the device and the host use one another's memory in place. */
bool gpuarr_cl_shares_memory(const gpuarr_cl_queue *queue);

/* GPUARR_OK for CL_SUCCESS. Otherwise sets an error that names the device, `call` and the code. */
gpuarr_status gpuarr_cl_check(const gpuarr_cl_device *device, const char *call, cl_int code);

/* As clFinish. */
cl_int gpuarr_cl_wait(const gpuarr_cl_queue *queue);

/* Follows whatever enqueues a kernel: starts it, and keeps the queue from growing without bound. */
gpuarr_status gpuarr_cl_submit(gpuarr_cl_queue *queue);

#endif
