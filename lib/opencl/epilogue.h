/* The end of a kernel that multiplies matrices: kernels/epilogue.cl, and the program that it runs.
 */
#ifndef GPUARR_OPENCL_EPILOGUE_H
#define GPUARR_OPENCL_EPILOGUE_H

#include "opencl/variant.h"

/* It points into itself, and to the arrays that it was given. */
typedef struct gpuarr_cl_epilogue {
    gpuarr_cl_variant variant;
    gpuarr_dtype dtype; /* of the product */
    int64_t columns;
    void *const *inputs, *const *outputs;
    gpuarr_program program;
} gpuarr_cl_epilogue;

/* One that only stores, into a dense matrix. */
void gpuarr_cl_plain_epilogue(gpuarr_cl_epilogue *epilogue, gpuarr_dtype dtype, int64_t rows,
                              int64_t columns, void *const output[1]);

/* The product's own, or a plain one if it has none. The arrays are those of the matmul routine.
 * False if the program's axes straddle the product's rows. */
bool gpuarr_cl_product_epilogue(gpuarr_cl_epilogue *epilogue, const gpuarr_product *product,
                                void *const *inputs, void *const *outputs);

/* Its source, which comes first in a kernel's, and its arguments. */
void gpuarr_cl_write_epilogue(gpuarr_text *text, const gpuarr_cl_epilogue *epilogue);
void gpuarr_cl_push_epilogue(gpuarr_cl_args *args, const gpuarr_cl_epilogue *epilogue);

#endif
