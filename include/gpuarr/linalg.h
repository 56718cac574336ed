/* Products of vectors and matrices, of any element type. */
#ifndef GPUARR_LINALG_H
#define GPUARR_LINALG_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* a @ b. Leading axes are batches and broadcast; a vector acts as a row on the left and a column on
 * the right. Transposed and sliced matrices are read in place. Fails for a 0-d operand, or for
 * inner extents that differ. */
GPUARR_API gpuarr *gpuarr_matmul(const gpuarr *a, const gpuarr *b);

/* NumPy's dot: sums over the last axis of `a` and the last but one of `b` (its only one, for a
 * vector), or multiplies if either is 0-d. Fails if those extents differ. */
GPUARR_API gpuarr *gpuarr_dot(const gpuarr *a, const gpuarr *b);

GPUARR_END_DECLS

#endif
