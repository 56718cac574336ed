/* Timing commands by their events, for the statistics and the trace. */
#ifndef GPUARR_OPENCL_WATCH_H
#define GPUARR_OPENCL_WATCH_H

#include "opencl/queue.h"

/* Each gives the `event` argument for the next command, which is NULL if nothing is being timed. */
cl_event *gpuarr_cl_watch_kernel(gpuarr_cl_queue *queue, const char *name);
cl_event *gpuarr_cl_watch_transfer(gpuarr_cl_queue *queue, const char *name, size_t bytes);

/* The same for a library's call, which enqueues several kernels and gives the event of the last. */
cl_event *gpuarr_cl_watch_call(gpuarr_cl_queue *queue, const char *name);

/* Waits for the commands that are being watched, and records their times. */
void gpuarr_cl_collect(gpuarr_cl_queue *queue);

#endif
