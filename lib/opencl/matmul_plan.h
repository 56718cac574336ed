/* How gpuarr's own kernels would cut a product into work-groups. */
#ifndef GPUARR_OPENCL_MATMUL_PLAN_H
#define GPUARR_OPENCL_MATMUL_PLAN_H

#include "opencl/queue.h"

/* Each is kernels/matmul_NAME.cl. Those from MMA on are inline PTX for NVIDIA's tensor cores. */
typedef enum gpuarr_cl_matmul_kind {
    GPUARR_CL_MATMUL_CPU,
    GPUARR_CL_MATMUL_GPU,
    GPUARR_CL_MATMUL_VECTOR,
    GPUARR_CL_MATMUL_MMA,
    GPUARR_CL_MATMUL_WGMMA,
    GPUARR_CL_MATMUL_DIRECT
} gpuarr_cl_matmul_kind;

/* Sets of kinds. */
enum {
    GPUARR_CL_PACKED_KINDS = 1 << GPUARR_CL_MATMUL_MMA | 1 << GPUARR_CL_MATMUL_WGMMA,
    GPUARR_CL_TENSOR_KINDS = GPUARR_CL_PACKED_KINDS | 1 << GPUARR_CL_MATMUL_DIRECT
};

enum {
    GPUARR_CL_PACKED_STEP = 64, /* the halves of a line that a step of a packed factor holds */
    GPUARR_CL_VECTOR_BYTES = 16 /* of a GPU's widest load */
};

/* The sizes that a kernel is built with. kernels/matmul.cl and those that follow it explain them.
 */
typedef struct gpuarr_cl_tile {
    gpuarr_cl_matmul_kind kind;
    int m, n, k;
    int item_m, item_n;
    int group;
    int stages;
    int parts; /* 0 unless the factors are packed */
    int width;
} gpuarr_cl_tile;

/* How much of k a step takes. With packed factors, `k` is for the tiles that are computed again. */
static inline int gpuarr_cl_step_of(const gpuarr_cl_tile *tile)
{
    return tile->parts > 0 ? GPUARR_CL_PACKED_STEP / tile->parts : tile->k;
}

/* Each matrix of the result is cut into `down` by `across` tiles. If those are too few to fill the
 * device, k is cut into slices too, whose results are then summed. */
typedef struct gpuarr_cl_matmul_plan {
    gpuarr_cl_tile tile;
    int64_t rows, columns; /* of a tile. Some kinds take fewer than they are built for */
    int64_t down, across;
    int64_t slices, slice_depth;
} gpuarr_cl_matmul_plan;

/* The plan expected to be fastest for a floating-point product, without the `barred` kinds for
 * tensor cores. False if a program would be faster, or if the device has room for no tile. */
bool gpuarr_cl_plan_matmul(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                           unsigned barred, gpuarr_cl_matmul_plan *plan);

/* That for two matrices on a GPU. */
bool gpuarr_cl_plan_gpu_matmul(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                               unsigned barred, gpuarr_cl_matmul_plan *best);

/* A plan of one slice, and the same in at most `slices` of whole steps. */
gpuarr_cl_matmul_plan gpuarr_cl_cut_product(const gpuarr_product *product, gpuarr_cl_tile tile,
                                            int64_t rows, int64_t columns);
gpuarr_cl_matmul_plan gpuarr_cl_slice_product(const gpuarr_product *product,
                                              gpuarr_cl_matmul_plan plan, int64_t slices);

int64_t gpuarr_cl_matmul_groups(const gpuarr_product *product, const gpuarr_cl_matmul_plan *plan);

#endif
