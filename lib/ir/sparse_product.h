/* What the sparse routine of a back end is asked to do. */
#ifndef GPUARR_IR_SPARSE_PRODUCT_H
#define GPUARR_IR_SPARSE_PRODUCT_H

#include "ir/dtype.h"

typedef struct gpuarr_sparse_product {
    gpuarr_dtype dtype;
} gpuarr_sparse_product;

#endif
