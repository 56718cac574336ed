/* The host's loops for sliding windows, of which there is a table for each instruction set. */
#ifndef GPUARR_HOST_WINDOW_LOOPS_H
#define GPUARR_HOST_WINDOW_LOOPS_H

#include "host/macros.h"
#include "ir/convolution.h"

/* One tap of a rectangle of windows, all of which have a pixel under it. */
typedef struct gpuarr_tap_pass {
    void *to;
    const void *from;
    const void *aid; /* input 1: the tap's weight, or else what it has for the first window */
    int64_t rows, columns;
    int64_t pixel_pitch, window_pitch; /* from one of the rows to the next */
    int64_t stride;
    int32_t tap;
} gpuarr_tap_pass;

/* A filter's arrays, past their offsets. */
typedef struct gpuarr_filter_job {
    const gpuarr_convolution *request;
    const void *pixels, *weights, *draft;
    void *results;
} gpuarr_filter_job;

typedef struct gpuarr_window_loops {
    /* By kind, and then by whether it is transposed. */
    void (*passes[GPUARR_WINDOW_FILTER][2])(const gpuarr_tap_pass *pass);

    /* Gives a rectangle the least value of the type. */
    void (*lower)(void *to, int64_t rows, int64_t columns, int64_t pitch);

    void (*filter)(const gpuarr_filter_job *job, int64_t row, gpuarr_stretch columns);
} gpuarr_window_loops;

/* By type. */
extern const gpuarr_window_loops *const FOR_ISA(gpuarr_window_loops)[GPUARR_DTYPE_COUNT];

#endif
