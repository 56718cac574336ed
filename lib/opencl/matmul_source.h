/* The sources of the kernels that multiply, and of the one that sums their slices. */
#ifndef GPUARR_OPENCL_MATMUL_SOURCE_H
#define GPUARR_OPENCL_MATMUL_SOURCE_H

#include "opencl/epilogue.h"
#include "opencl/matmul_plan.h"

typedef struct gpuarr_cl_matmul_variant {
    /* It is hashed, so it has no padding. What a kind does not depend on is 0. */
    struct {
        gpuarr_cl_tile tile;
        int dtype, halves;
        int a_along_k, b_along_k, aligned;
        int is_row, is_hopper;
    } traits;
    const gpuarr_cl_epilogue *epilogue;
} gpuarr_cl_matmul_variant;

gpuarr_cl_matmul_variant gpuarr_cl_matmul_variant_for(const gpuarr_cl_device *device,
                                                      const gpuarr_product *product,
                                                      const gpuarr_cl_tile *tile,
                                                      const gpuarr_cl_epilogue *epilogue);

/* These point to what they are given. */
gpuarr_cl_source gpuarr_cl_matmul_source(const gpuarr_cl_matmul_variant *variant);
gpuarr_cl_source gpuarr_cl_matmul_sum_source(const gpuarr_cl_epilogue *epilogue, int64_t group);

#endif
