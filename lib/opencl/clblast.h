/* Matrix products by CLBlast. */
#ifndef GPUARR_OPENCL_CLBLAST_H
#define GPUARR_OPENCL_CLBLAST_H

#include "opencl/queue.h"

/* Starts a floating-point product. Fails with GPUARR_ERROR_LIMIT if it is too large for CLBlast's
 * indices, GPUARR_ERROR_MEMORY without room for scratch, and GPUARR_ERROR_DEVICE if CLBlast
 * refuses. The output may then hold anything. */
gpuarr_status gpuarr_cl_clblast_matmul(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                       void *const *inputs, void *output);

#endif
