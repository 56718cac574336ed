/* Reading and writing an array at positions that other arrays give, and counting into bins.
 *
 * Indices have any integer type, and a negative one counts from the end. One that is out of range
 * is found only when the work runs. That marks the result and all that is computed from it: reading
 * one of those fails with GPUARR_ERROR_SHAPE, and so does gpuarr_sync if no read has yet.
 *
 * A function that returns an array returns a new handle, or NULL and an error. */
#ifndef GPUARR_INDEX_H
#define GPUARR_INDEX_H

#include <gpuarr/types.h>

/* The most arrays of indices in one call. */
#define GPUARR_MAX_INDICES 8

GPUARR_BEGIN_DECLS

/* The elements at row-major positions of `a`, in the shape of `indices`. */
GPUARR_API gpuarr *gpuarr_take(const gpuarr *a, const gpuarr *indices);

/* The slices at `indices` along an axis, which gives way to their axes: a[:, indices] for axis 1.
 */
GPUARR_API gpuarr *gpuarr_take_axis(const gpuarr *a, const gpuarr *indices, int axis);

/* From each line of `a` along an axis, the elements that the same line of `indices` names, such as
 * argsort gives. The two have the same number of axes, and broadcast along the others. */
GPUARR_API gpuarr *gpuarr_take_along_axis(const gpuarr *a, const gpuarr *indices, int axis);

GPUARR_END_DECLS

#endif
