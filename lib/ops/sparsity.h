/* A sparsity: the places of a sparse matrix's entries, without their values. It never changes, so
 * matrices and pending products share one. These functions make handles in the caller's scope. */
#ifndef GPUARR_OPS_SPARSITY_H
#define GPUARR_OPS_SPARSITY_H

#include "ops/compose.h"

typedef struct gpuarr_sparsity gpuarr_sparsity;

struct gpuarr_sparsity {
    atomic_long references;
    gpuarr_context *ctx; /* which the arrays keep alive */
    int64_t rows, columns, entries;

    /* Of one integer type, and as ir/sparse_product.h describes them. */
    gpuarr *offsets, *column_indices, *splits;

    _Atomic(gpuarr_sparsity *) transposed; /* NULL until it is first needed */
    gpuarr *origins; /* if this is another's `transposed`: each entry's position there */
};

/* Fails unless a sparse matrix can have this shape. */
gpuarr_status gpuarr_check_sparse_shape(const char *operation, int64_t rows, int64_t columns);

/* A sparsity with one reference, of indices that are in range, in order and without repeats. NULL
 * and an error on failure, or if one of the arrays is NULL. */
gpuarr_sparsity *gpuarr_sparsity_new(gpuarr_context *ctx, int64_t rows, int64_t columns,
                                     const gpuarr *row_indices, const gpuarr *column_indices);

gpuarr_sparsity *gpuarr_sparsity_retain(gpuarr_sparsity *sparsity);

/* Does nothing for NULL. */
void gpuarr_sparsity_release(gpuarr_sparsity *sparsity);

/* That of the transpose, which `sparsity` owns. NULL and an error on failure. */
gpuarr_sparsity *gpuarr_sparsity_transposed(gpuarr_sparsity *sparsity);

/* An array that does nothing but hold a reference, for a tape, which keeps only arrays. */
gpuarr *gpuarr_sparsity_wrap(gpuarr_sparsity *sparsity);
gpuarr_sparsity *gpuarr_sparsity_unwrap(const gpuarr *wrapper);

/* The row of each of `entries`, as int64, given the offsets of the rows. */
gpuarr *gpuarr_rows_of_entries(gpuarr_context *ctx, const gpuarr *offsets, int64_t entries);

/* The matrix with these places and `values`, times the vector or matrix `b`, whose shape fits. */
gpuarr *gpuarr_sparsity_multiply(gpuarr_sparsity *sparsity, const gpuarr *values, const gpuarr *b);

#endif
