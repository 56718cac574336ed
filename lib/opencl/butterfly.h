/* A transform of a small odd length, as statements of OpenCL C. */
#ifndef GPUARR_OPENCL_BUTTERFLY_H
#define GPUARR_OPENCL_BUTTERFLY_H

#include "ir/transform.h"

typedef struct gpuarr_butterfly {
    int radix;
    bool is_inverse;
    const char *real; /* "float" or "double" */
    /* The names of variables of two such, all different. */
    const char *inputs[GPUARR_LARGEST_DEVICE_RADIX], *results[GPUARR_LARGEST_DEVICE_RADIX];
} gpuarr_butterfly;

/* A block, which the caller frees; or NULL and an error. The thread must have the C locale. */
char *gpuarr_butterfly_text(const gpuarr_butterfly *butterfly);

#endif
