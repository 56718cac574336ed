/* How gpuarr's own kernels would cut a product into work-groups. */
#ifndef GPUARR_OPENCL_MATMUL_PLAN_H
#define GPUARR_OPENCL_MATMUL_PLAN_H

#include "opencl/queue.h"

/* The sizes that kernels/matmul.cl is built with, and describes. */
typedef struct gpuarr_cl_tile {
    int m, n, k;
    int item_m, item_n;
    int width;
    int group; /* work-items; 1 for the CPU's kernel */
    int stage;
} gpuarr_cl_tile;

/* Each matrix of the result is cut into `down` by `across` tiles. If those are too few to fill the
 * device, k is cut into slices too, whose results are then summed. */
typedef struct gpuarr_cl_matmul_plan {
    gpuarr_cl_tile tile;
    int64_t rows, columns; /* of a tile: the most that the kernel takes, or fewer on a CPU */
    int64_t down, across;
    int64_t slices, slice_depth;
} gpuarr_cl_matmul_plan;

/* The plan expected to be fastest for a floating-point product. False if a program would be faster,
 * or if the device has room for no tile. */
bool gpuarr_cl_plan_matmul(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                           gpuarr_cl_matmul_plan *plan);

#endif
