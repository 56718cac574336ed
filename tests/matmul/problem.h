/* Random matrix products in any layout, checked against three plain loops. */
#ifndef TESTS_MATMUL_PROBLEM_H
#define TESTS_MATMUL_PROBLEM_H

#include "../harness/number.h"

/* How an operand lies in its storage. Whatever lies around it is NaN, or 1 for other types. */
typedef enum view {
    VIEW_DENSE,
    VIEW_TRANSPOSED,
    VIEW_INSET,   /* four elements in from each edge, which keeps vectors aligned */
    VIEW_SHIFTED, /* one element in, which does not */
    VIEW_SHIFTED_TRANSPOSED,
    VIEW_REVERSED_BATCH,
    VIEW_REVERSED, /* from here on, BLAS cannot read the operand */
    VIEW_EVERY_OTHER,
    VIEW_COUNT
} view;

enum {
    PROBLEM_MAX_DIMS = 5
};

typedef struct operand {
    int ndim;
    int64_t shape[PROBLEM_MAX_DIMS];
    view view;
} operand;

/* An initialiser: OPERAND(VIEW_TRANSPOSED, 2, 3). */
#define OPERAND(view, ...)                                                        \
    {                                                                             \
        sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}, (view) \
    }
#define DENSE(...) OPERAND(VIEW_DENSE, __VA_ARGS__)

typedef struct problem {
    gpuarr_dtype dtype;
    operand a, b;
} problem;

/* Fails unless gpuarr_matmul gives the right type, shape and elements, computed on `backend`. */
void problem_check(gpuarr_context *ctx, test_backend backend, const problem *p);

/* The same for an m by k and a k by n matrix. */
void problem_check_plain(gpuarr_context *ctx, test_backend backend, gpuarr_dtype dtype, int64_t m,
                         int64_t n, int64_t k);

/* Leaves NaN in several idle buffers that would suit `count` floats. */
void problem_poison_pool(gpuarr_context *ctx, int64_t count);

#endif
