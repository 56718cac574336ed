/* Sharing calls of BLAS or LAPACK between our threads and OpenBLAS's own. */
#ifndef GPUARR_HOST_BLAS_H
#define GPUARR_HOST_BLAS_H

#include "host/host.h"

/* How many of `threads` get whole tasks of `count`. That is all of them, or else one, and then
 * OpenBLAS shares out each call. */
int gpuarr_blas_workers(int threads, int64_t count);

/* As gpuarr_host_share on that many workers, with no more than `threads` busy in all. */
void gpuarr_host_share_blas(gpuarr_backend *backend, int threads, gpuarr_task task, void *job,
                            int64_t count);

#endif
