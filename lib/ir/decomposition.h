/* Decompositions of matrices and linear systems, as the routine of a back end is given them. */
#ifndef GPUARR_IR_DECOMPOSITION_H
#define GPUARR_IR_DECOMPOSITION_H

#include "ir/dtype.h"

/* With the parts of each one's result, for m by n matrices, of which k is the lesser extent. */
typedef enum gpuarr_method {
    GPUARR_METHOD_SVD,      /* U: m by k; S: k; Vh: k by n */
    GPUARR_METHOD_SVDVALS,  /* S */
    GPUARR_METHOD_SOLVE,    /* X: n by sides */
    GPUARR_METHOD_INVERSE,  /* the same, where the right-hand side is the identity */
    GPUARR_METHOD_CHOLESKY, /* L: n by n */

    /* Only the host has the rest. */
    GPUARR_METHOD_DET,      /* the determinant */
    GPUARR_METHOD_SLOGDET,  /* its sign; the logarithm of its magnitude */
    GPUARR_METHOD_QR,       /* Q: m by k; R: k by n */
    GPUARR_METHOD_EIGH,     /* the values: n; the vectors: n by n */
    GPUARR_METHOD_EIGVALSH, /* the values */
    GPUARR_METHOD_LSTSQ     /* X: n by sides; the rank; S: k */
} gpuarr_method;

/* Input 0 is `count` dense matrices. If the method takes a right-hand side, input 1 is as many, of
 * `rows` by `sides`. Every extent is at least 1, and those of a matrix fit an int. */
typedef struct gpuarr_decomposition {
    const char *operation; /* static */
    gpuarr_method method;
    gpuarr_dtype dtype; /* of the inputs and the output: float or complex, and not float16 */
    int64_t count, rows, columns, sides;
    int64_t offsets[2];
    double cutoff;   /* lstsq takes singular values up to this fraction of the largest for 0 */
    bool is_checked; /* flaws go to the last entry of the back end's ledger */
} gpuarr_decomposition;

static inline bool gpuarr_method_takes_sides(gpuarr_method method)
{
    return method == GPUARR_METHOD_SOLVE || method == GPUARR_METHOD_LSTSQ;
}

/* The one output holds each part for all the matrices, densely, and then the next part. */
typedef struct gpuarr_part {
    int64_t offset;
    int rank;
    int64_t shape[2]; /* for one matrix */
    bool is_real;     /* it is stored in the request's type even so */
} gpuarr_part;

typedef struct gpuarr_parts {
    int count;
    gpuarr_part of[3];
    int64_t size; /* of the output, which has gaps to keep the parts aligned */
} gpuarr_parts;

gpuarr_parts gpuarr_parts_of(const gpuarr_decomposition *request);

/* About the arithmetic that a request takes, in units of which solving for one vector with an n by
 * n matrix takes n cubed. */
double gpuarr_decomposition_effort(const gpuarr_decomposition *request);

/* A vector's sign makes its leading element positive: the first whose magnitude is at least this
 * much of the largest. Were that simply the largest, rounding would decide between equals. */
enum {
    GPUARR_LEADING_PERCENT = 99
};

/* A pivot counts as 0 if it is at most so many epsilons times the magnitudes of the products that
 * were taken off it. Single precision has no room for a margin: a large batch of random matrices
 * would often have one within it. */
enum {
    GPUARR_SINGLE_PIVOT_MARGIN = 1,
    GPUARR_DOUBLE_PIVOT_MARGIN = 64
};

/* What can be wrong with the inputs, in the order in which it is reported, and its place. */
typedef enum gpuarr_flaw {
    GPUARR_FLAW_MATRIX,    /* an element of input 0 is not finite: its position */
    GPUARR_FLAW_SIDES,     /* one of input 1 is not: the number of its matrix */
    GPUARR_FLAW_BREAKDOWN, /* the method failed: the matrix's number times `rows`, plus the step */
    GPUARR_FLAWS
} gpuarr_flaw;

/* An entry of the ledger, in the place of a gpuarr_finding. It starts as zeros, and keeps the
 * largest mark of each flaw, which is that of its first place. */
typedef struct gpuarr_flaws {
    uint32_t is_found;
    uint32_t marks[GPUARR_FLAWS];
} gpuarr_flaws;

/* Places too far to tell apart all have the mark 1. */
static inline uint32_t gpuarr_mark_of(int64_t place)
{
    return place < UINT32_MAX ? UINT32_MAX - (uint32_t)place : 1;
}

/* Sets the error for flaws that were found, and returns its status. */
gpuarr_status gpuarr_explain_flaws(const gpuarr_decomposition *request, const gpuarr_flaws *flaws);

#endif
