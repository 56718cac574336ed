/* What the tests of sparse matrices share. References are computed from plain triplets. */
#ifndef TESTS_SPARSE_SUITE_H
#define TESTS_SPARSE_SUITE_H

#include "../support/support.h"

/* How the entries of a matrix are spread over its rows. */
typedef enum spread {
    SPREAD_EVEN,
    SPREAD_SKEWED,  /* most rows are short or empty, and a few are very long */
    SPREAD_ONE_ROW, /* in the middle */
    SPREAD_ENDS,    /* the first row and the last */
    SPREAD_COUNT
} spread;

/* In no order, and with repeats. The values are small integers, so all sums of them are exact. */
typedef struct triplets {
    int64_t rows, columns, count;
    int64_t *row, *column;
    double *value;
} triplets;

triplets random_triplets(test_random *random, spread how, int64_t rows, int64_t columns,
                         int64_t count);
void free_triplets(triplets *t);

/* The matrix, with values of `dtype`, made wherever the policy says. */
gpuarr_sparse *matrix_of(gpuarr_context *ctx, const triplets *t, gpuarr_dtype dtype);

/* The same, but the host makes it and its transpose, which spares a device many kernel builds. */
gpuarr_sparse *matrix_from_host(gpuarr_context *ctx, const triplets *t, gpuarr_dtype dtype);

/* The elements of a real array, cast on the host. The caller frees them. */
double *doubles_of(const gpuarr *a);

/* Fails unless `a` holds exactly these elements. */
void assert_elements(const gpuarr *a, int64_t count, const double *expected);

/* Evaluates a product, and fails unless that took a launch where the policy says. */
const gpuarr *computed(const gpuarr *product);

/* Fails unless the expression is true everywhere, where `A` is the matrix, which may be NULL. */
void assert_holds(gpuarr_context *ctx, const gpuarr_sparse *matrix, const char *text);

/* Fails unless `a` times the matrix or vector `b`, or with `is_transposed` b.T @ a, is exact. */
void check_product(const triplets *t, const gpuarr_sparse *a, const gpuarr *b, bool is_transposed);

/* Stored small integers. A `width` of 0 gives a vector. */
gpuarr *random_dense(gpuarr_context *ctx, test_random *random, gpuarr_dtype dtype, int64_t height,
                     int64_t width);

void add_making_tests(Suite *suite);
void add_product_tests(Suite *suite);
void add_file_tests(Suite *suite);

#endif
