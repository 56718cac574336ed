/* Matrix products by gpuarr's own tiled kernels. */
#ifndef GPUARR_OPENCL_MATMUL_TILED_H
#define GPUARR_OPENCL_MATMUL_TILED_H

#include "opencl/matmul_plan.h"

/* Starts a floating-point product as planned, or in one slice if there is no memory for more. */
gpuarr_status gpuarr_cl_tiled_matmul(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                     const gpuarr_cl_matmul_plan *plan, void *const *inputs,
                                     void *const *outputs);

#endif
