/* The host back end: the process's own threads and memory. */
#ifndef GPUARR_HOST_HOST_H
#define GPUARR_HOST_HOST_H

#include "base/workers.h"
#include "ir/backend.h"

/* A new back end. NULL and an error if memory runs out. */
gpuarr_backend *gpuarr_host_open(gpuarr_services *services);

void gpuarr_host_describe(gpuarr_device_info *info);

/* One element-wise operation on single values, which have the types that it takes. */
gpuarr_value gpuarr_host_apply(gpuarr_op op, gpuarr_dtype working, const gpuarr_value operands[3]);

/* How many threads are worth waking for `work` additions. */
int gpuarr_host_threads_for(const gpuarr_backend *backend, double work);

/* As gpuarr_workers_run, on the back end's threads. */
void gpuarr_host_share(gpuarr_backend *backend, int threads, gpuarr_task task, void *job,
                       int64_t count);

/* Aligned memory that is valid until the next call. NULL and an error on failure. */
void *gpuarr_host_scratch(gpuarr_backend *backend, size_t bytes);

/* The back end's list of plans for Fourier transforms, which goes when it is trimmed. */
struct gpuarr_fft_plan **gpuarr_host_fft_plans(gpuarr_backend *backend);

#endif
