/* Decompositions of matrices, and linear systems, as in numpy.linalg.
 *
 * The last two axes of an array are a matrix, and any before them a batch. Booleans and integers
 * are taken as float64, and float16 is an error. A function that returns an array returns a new
 * handle, or NULL and an error. One with several results gives a new handle for each, or fails and
 * gives none.
 *
 * A wrong shape or type fails at the call. What depends on the elements is found when they are
 * computed, and is a GPUARR_ERROR_ARGUMENT at the next read of the result, or of anything made from
 * it, or at gpuarr_sync. For every function here, NaN or infinity in an input is such an error.
 *
 * The sign of a singular vector or an eigenvector makes its leading element real and positive. That
 * is the first whose magnitude is at least 99% of the largest. */
#ifndef GPUARR_DECOMPOSE_H
#define GPUARR_DECOMPOSE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* The thin singular value decomposition a = u diag(s) vh. If `a` is m by n and k is the lesser, `u`
 * is m by k with orthonormal columns and `vh` is k by n with orthonormal rows, whatever the rank.
 * The k values in `s` are real and descend. The rows of `vh` decide the signs. */
GPUARR_API gpuarr_status gpuarr_svd(const gpuarr *a, gpuarr **u, gpuarr **s, gpuarr **vh);

/* The values alone, in less time. */
GPUARR_API gpuarr *gpuarr_svdvals(const gpuarr *a);

/* The x for which a @ x is `b`, where `a` is square. A 1-d `b` is a vector. Any other is matrices,
 * whose batch broadcasts with that of `a`. It is an error if a matrix is singular: if elimination
 * leaves a pivot that is 0, or no more than its own rounding error. */
GPUARR_API gpuarr *gpuarr_solve(const gpuarr *a, const gpuarr *b);

/* The inverse of each square matrix, with the same error. */
GPUARR_API gpuarr *gpuarr_inv(const gpuarr *a);

/* The lower triangular L for which L times its conjugate transpose is `a`. Only the lower triangle
 * of `a` is used. It is an error if the matrix that it stands for is not positive definite. */
GPUARR_API gpuarr *gpuarr_cholesky(const gpuarr *a);

/* The rest run only on the host, as all do for complex types. Under GPUARR_POLICY_DEVICE they fail
 * when they are evaluated. */

/* The determinant of each square matrix. */
GPUARR_API gpuarr *gpuarr_det(const gpuarr *a);

/* The same as sign * exp(logarithm), which cannot overflow. For 0 they are 0 and -infinity. */
GPUARR_API gpuarr_status gpuarr_slogdet(const gpuarr *a, gpuarr **sign, gpuarr **logarithm);

/* a = q r, where `q` is m by k with orthonormal columns, and `r` is k by n and upper triangular.
 * The signs are those of LAPACK's Householder reflections, as in NumPy. */
GPUARR_API gpuarr_status gpuarr_qr(const gpuarr *a, gpuarr **q, gpuarr **r);

/* The real eigenvalues of each symmetric or Hermitian matrix, ascending, and its eigenvectors as
 * columns. Only the lower triangle of `a` is used. */
GPUARR_API gpuarr_status gpuarr_eigh(const gpuarr *a, gpuarr **values, gpuarr **vectors);

/* The values alone, in less time. */
GPUARR_API gpuarr *gpuarr_eigvalsh(const gpuarr *a);

/* Of the x that bring a @ x nearest to `b`, the shortest. `a` is one matrix of any shape and rank,
 * and `b` is a vector or one matrix. The work is in double precision, whatever the result's type.
 */
GPUARR_API gpuarr *gpuarr_lstsq(const gpuarr *a, const gpuarr *b);

/* The same, where singular values up to `rcond` times the largest count as 0. A negative `rcond`
 * stands for DBL_EPSILON times the longer extent, which gpuarr_lstsq uses; 0 stands for LAPACK's
 * epsilon; and one of 1 or more is an error. `residuals` gets the sum of the squares of each column
 * of b - a @ x, which is computed only if it is read; `rank` an int32; and `s` the singular values.
 */
GPUARR_API gpuarr_status gpuarr_lstsq_all(const gpuarr *a, const gpuarr *b, double rcond,
                                          gpuarr **x, gpuarr **residuals, gpuarr **rank,
                                          gpuarr **s);

GPUARR_END_DECLS

#endif
