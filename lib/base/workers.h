/* A pool of threads that share out numbered tasks. */
#ifndef GPUARR_BASE_WORKERS_H
#define GPUARR_BASE_WORKERS_H

#include <gpuarr/types.h>

enum {
    GPUARR_MAX_THREADS = 1024
};

typedef struct gpuarr_workers gpuarr_workers;

/* Does tasks `first` to `end`. No two calls with the same `worker` overlap. */
typedef void (*gpuarr_task)(void *job, int worker, int64_t first, int64_t end);

/* Does tasks 0 to `count` on at most `threads` threads, the caller's included, and returns when all
 * are done. `*workers` starts as NULL, and has one caller at a time. Threads start at first need,
 * and those that cannot be had only cost speed. */
void gpuarr_workers_run(gpuarr_workers **workers, int threads, gpuarr_task task, void *job,
                        int64_t count);

/* memcpy, on as many of the threads as that is worth. */
void gpuarr_workers_copy(gpuarr_workers **workers, int threads, void *to, const void *from,
                         size_t bytes);

void gpuarr_workers_free(gpuarr_workers *workers);

#endif
