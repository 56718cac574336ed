/* What a sparse matrix is made of. */
#ifndef GPUARR_OPS_SPARSE_H
#define GPUARR_OPS_SPARSE_H

#include <gpuarr/sparse.h>

#include "ops/sparsity.h"

struct gpuarr_sparse {
    gpuarr_sparsity *sparsity;
    gpuarr *values;

    /* NULL until they are first needed. The pointer lets a const matrix fill its own slot. */
    _Atomic(gpuarr *) *transposed_values, slot;
};

/* A new matrix, which takes over a reference to `sparsity`. NULL and an error on failure, or if
 * either is NULL. */
gpuarr_sparse *gpuarr_sparse_new(gpuarr_sparsity *sparsity, const gpuarr *values);

/* As gpuarr_compose_end, for a matrix. */
gpuarr_sparse *gpuarr_compose_end_sparse(const char *operation, gpuarr_scope *scope,
                                         gpuarr_sparse *result);

/* The values in the order of the transpose, as a handle that `a` or the caller's scope owns. */
const gpuarr *gpuarr_transposed_values(const gpuarr_sparse *a);

/* A matrix's shape, for a message. */
#define GPUARR_SPARSE_SHAPE_OF(a) \
    (gpuarr_shape_text(2, (const int64_t[]){(a)->sparsity->rows, (a)->sparsity->columns}).text)

#endif
