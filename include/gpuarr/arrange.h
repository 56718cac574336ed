/* Making arrays to a pattern, and out of other arrays. A negative axis counts from the end. These
 * fail for an axis that is out of range, or a result whose size in bytes overflows. */
#ifndef GPUARR_ARRANGE_H
#define GPUARR_ARRANGE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* `count` evenly spaced values from `start` to `stop`, which is the last if `endpoint` is set, and
 * else the next. They are NumPy's: computed in float64, rounded down for an integer type, and cast.
 * Fails for a negative count. */
GPUARR_API gpuarr *gpuarr_linspace(gpuarr_context *ctx, double start, double stop, int64_t count,
                                   bool endpoint, gpuarr_dtype dtype);

/* The coordinates of a grid with an axis for each of `count` arrays, which are flattened. grids[i]
 * becomes a view of arrays[i] along axis i; with `is_xy`, NumPy's default, the first two axes
 * change places. Makes all of them or none. */
GPUARR_API gpuarr_status gpuarr_meshgrid(int count, const gpuarr *const *arrays, bool is_xy,
                                         gpuarr **grids);

/* Diagonal k of a matrix has the elements whose column less their row is k. */

/* Ones on diagonal k, and zeros elsewhere. */
GPUARR_API gpuarr *gpuarr_eye(gpuarr_context *ctx, int64_t rows, int64_t columns, int64_t k,
                              gpuarr_dtype dtype);

/* Diagonal k of a matrix; or the square matrix with a vector there, and zeros elsewhere. Fails for
 * any other rank. */
GPUARR_API gpuarr *gpuarr_diag(const gpuarr *a, int64_t k);

/* The sum along the last axis of gpuarr_diagonal, typed as gpuarr_sum is. */
GPUARR_API gpuarr *gpuarr_trace(const gpuarr *a, int64_t offset, int axis1, int axis2);

/* The matrices in the last two axes, with zeros above diagonal k, or below it. A vector stands for
 * each row of a square. They fail for a 0-d array. */
GPUARR_API gpuarr *gpuarr_tril(const gpuarr *a, int64_t k);
GPUARR_API gpuarr *gpuarr_triu(const gpuarr *a, int64_t k);

/* Copies of `a` side by side: repeats[i] along each of the last `count` axes, of which it gains any
 * that it lacks. Fails for a negative number of them. */
GPUARR_API gpuarr *gpuarr_tile(const gpuarr *a, int count, const int64_t *repeats);

/* Each element `count` times in a row along an axis. Fails for a negative count. */
GPUARR_API gpuarr *gpuarr_repeat(const gpuarr *a, int64_t count, int axis);

/* The same with a vector of integer counts: one for each index of the axis, or one for all. The
 * shape of the result depends on them, so this evaluates them and waits, and fails as
 * gpuarr_to_host does. */
GPUARR_API gpuarr *gpuarr_repeat_by(const gpuarr *a, const gpuarr *counts, int axis);

/* a[1:] - a[:-1] along an axis, `order` times over; for booleans, whether they differ. Fails for a
 * negative order. */
GPUARR_API gpuarr *gpuarr_diff(const gpuarr *a, int64_t order, int axis);

/* The matrix of products a[i] * b[j], with both arrays flattened. */
GPUARR_API gpuarr *gpuarr_outer(const gpuarr *a, const gpuarr *b);

/* `count` arrays joined along one of their axes, or stacked along a new one, in their common type.
 * They fail for no arrays, or shapes that differ along any other axis. */
GPUARR_API gpuarr *gpuarr_concatenate(int count, const gpuarr *const *arrays, int axis);
GPUARR_API gpuarr *gpuarr_stack(int count, const gpuarr *const *arrays, int axis);

/* gpuarr_concatenate along the second axis, or the only one; and along the first, where a vector is
 * a row. A 0-d array is a vector of one element. */
GPUARR_API gpuarr *gpuarr_hstack(int count, const gpuarr *const *arrays);
GPUARR_API gpuarr *gpuarr_vstack(int count, const gpuarr *const *arrays);

/* The elements moved `shift` places on, in row-major order, where those that pass the end come back
 * at the start. The _axes form moves them shifts[i] along axes[i]; shifts of one axis add up. */
GPUARR_API gpuarr *gpuarr_roll(const gpuarr *a, int64_t shift);
GPUARR_API gpuarr *gpuarr_roll_axes(const gpuarr *a, int naxes, const int *axes,
                                    const int64_t *shifts);

/* What lies two places either side of 1 2 3. */
typedef enum gpuarr_pad_mode {
    GPUARR_PAD_CONSTANT = 0,  /* 0 0  1 2 3  0 0 */
    GPUARR_PAD_EDGE = 1,      /* 1 1  1 2 3  3 3 */
    GPUARR_PAD_REFLECT = 2,   /* 3 2  1 2 3  2 1 */
    GPUARR_PAD_SYMMETRIC = 3, /* 2 1  1 2 3  3 2 */
    GPUARR_PAD_WRAP = 4       /* 2 3  1 2 3  1 2 */
} gpuarr_pad_mode;

/* `a` with before[i] and after[i] more indices on each of the first `naxes` axes. The widths may
 * exceed the axis. Fails for a negative one, or an empty axis in any mode but the constant. */
GPUARR_API gpuarr *gpuarr_pad(const gpuarr *a, int naxes, const int64_t *before,
                              const int64_t *after, gpuarr_pad_mode mode);

/* The same with the one element of `value`, cast as gpuarr_set_slice casts it. */
GPUARR_API gpuarr *gpuarr_pad_constant(const gpuarr *a, int naxes, const int64_t *before,
                                       const int64_t *after, const gpuarr *value);

GPUARR_END_DECLS

#endif
