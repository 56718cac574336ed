/* Factors in the form that tensor cores read, which kernels/matmul_packed.cl describes. */
#ifndef GPUARR_OPENCL_MATMUL_PACK_H
#define GPUARR_OPENCL_MATMUL_PACK_H

#include "opencl/launch.h"
#include "opencl/matmul_plan.h"

/* Room for the matrices of one launch. */
typedef struct gpuarr_cl_packed {
    void *memory[GPUARR_FACTORS];
    int64_t spacing[GPUARR_FACTORS]; /* the bytes from a matrix to the next; 0 if there is one */
} gpuarr_cl_packed;

/* Takes that room from the pool, onto a chain. */
gpuarr_status gpuarr_cl_make_room_to_pack(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                          const gpuarr_cl_matmul_plan *plan,
                                          gpuarr_cl_packed *packed, gpuarr_buffer **scratch);

/* Starts packing both factors, for the launch that begins at product `first`. */
gpuarr_status gpuarr_cl_pack(gpuarr_cl_queue *queue, const gpuarr_product *product,
                             const gpuarr_cl_matmul_plan *plan, void *const *inputs, int64_t first,
                             const gpuarr_cl_packed *packed);

void gpuarr_cl_push_packed(gpuarr_cl_args *args, const gpuarr_cl_packed *packed, int side);

#endif
