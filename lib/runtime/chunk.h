/* Running one box of a program's space on a device, from inputs that are on the host. */
#ifndef GPUARR_RUNTIME_CHUNK_H
#define GPUARR_RUNTIME_CHUNK_H

#include "runtime/work.h"

/* `count` indices of `axis`, with all of each later axis and one index of each earlier one. Its
 * points follow one another in row-major order, from `start`. */
typedef struct gpuarr_box {
    int64_t start;
    int axis;
    int64_t count;
} gpuarr_box;

/* Uploads what the box reads of `inputs`, downloads its outputs to `results`, and waits. */
gpuarr_status gpuarr_run_chunk(gpuarr_device *device, const gpuarr_program *program, gpuarr_box box,
                               void *const *inputs, void *const *results);

#endif
