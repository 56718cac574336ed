/* The typical work of each class, which calibration times. */
#ifndef GPUARR_RUNTIME_PROBE_H
#define GPUARR_RUNTIME_PROBE_H

#include "ir/convolution.h"
#include "ir/decomposition.h"
#include "ir/sparse_product.h"
#include "ir/transform.h"
#include "runtime/scan_work.h"
#include "runtime/sort_work.h"

/* Work on at most two inputs and one output, which have `size` elements at most. It has no
 * storage, and its own size may be a little less than was asked for. */
struct gpuarr_probe {
    gpuarr_dtype dtype; /* which the caller sets */
    gpuarr_work work;
    union {
        gpuarr_program program;
        gpuarr_product product;
        gpuarr_scan scan;
        gpuarr_sorting sorting;
        gpuarr_transform transform;
        gpuarr_convolution convolution;
        gpuarr_decomposition decomposition;
        gpuarr_sparse_product sparse_product;
    };
};

void gpuarr_probe_add(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_sin(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_sum(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_dot(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_matmul(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_transpose(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_cumsum(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_sort(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_fft(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_conv(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_linalg(gpuarr_probe *probe, int64_t size);
void gpuarr_probe_sparse(gpuarr_probe *probe, int64_t size);

#endif
