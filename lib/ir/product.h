/* A batch of matrix products, as the matmul routine of a back end is given it. */
#ifndef GPUARR_IR_PRODUCT_H
#define GPUARR_IR_PRODUCT_H

#include <gpuarr/context.h>

#include "ir/layout.h"
#include "ir/program.h"

/* Where a factor's elements are. If the type is floating-point, BLAS can take it: either
 * column_stride is 1 and row_stride at least the number of columns, or the other way round. Batch
 * strides may be anything, 0 and negative values too. */
typedef struct gpuarr_factor {
    int64_t offset;
    int64_t row_stride, column_stride;
    int64_t batch_strides[GPUARR_MAX_DIMS];
} gpuarr_factor;

/* C = A B, where A is m by k and B is k by n. C is dense and row-major, and holds anything before.
 * Every extent is at least 1, and so is batch_rank, which is rarely more. */
typedef struct gpuarr_product {
    gpuarr_dtype dtype;
    int64_t m, n, k;
    int batch_rank;
    int64_t batch_shape[GPUARR_MAX_DIMS];
    gpuarr_factor a, b;

    /* NULL, or a map over the elements of C, whose outputs are stored instead of it. Its inputs
     * follow A and B. One of them, which is dense and has no memory, is C. */
    const gpuarr_program *epilogue;
    int own_input;

    bool of_halves; /* A and B are float16, and dtype is float32 */

    /* Without one, as within another routine, a product heeds a context that asks for plain
     * arithmetic, but not one that allows TF32. */
    bool has_precision;
    gpuarr_precision precision;
} gpuarr_product;

enum {
    GPUARR_FACTORS = 2
};

/* Whether BLAS can read the matrices in the last two axes of a layout. */
bool gpuarr_layout_suits_blas(const gpuarr_layout *layout);

/* Describes a @ b, for non-empty layouts of one rank, at least 2, with the same batch extents.
 * `dtype` is theirs. */
void gpuarr_product_init(gpuarr_product *product, gpuarr_dtype dtype, const gpuarr_layout *a,
                         const gpuarr_layout *b);

static inline gpuarr_dtype gpuarr_factor_dtype(const gpuarr_product *product)
{
    return product->of_halves ? GPUARR_F16 : product->dtype;
}

/* The number of products in the batch. */
int64_t gpuarr_product_count(const gpuarr_product *product);

/* The multiplications that it takes, and the elements of the square matrix that takes as many. */
double gpuarr_product_multiplications(const gpuarr_product *product);
int64_t gpuarr_product_size(const gpuarr_product *product);

/* Where the factor of product `index` begins, counting through the batch in row-major order. */
int64_t gpuarr_factor_offset(const gpuarr_product *product, const gpuarr_factor *factor,
                             int64_t index);

/* Adds the steps that read an input of the factors' type as the product's, and returns the last. */
uint8_t gpuarr_load_factor(gpuarr_program *program, const gpuarr_product *product, uint8_t input);

/* The same work as a program, with A and B as inputs 0 and 1. That serves every type, and is the
 * fastest way where a factor is a vector. */
void gpuarr_product_as_program(const gpuarr_product *product, gpuarr_program *program);

#endif
