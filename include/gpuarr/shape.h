/* Views: other arrangements of an array's elements, which share its storage. A negative axis or
 * index counts from the end. */
#ifndef GPUARR_SHAPE_H
#define GPUARR_SHAPE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* An omitted start, stop or step of a slice. */
#define GPUARR_NONE INT64_MIN

/* The same elements, in row-major order, in another shape. One extent may be -1, for whatever is
 * left. If strides cannot express the result, evaluating it copies. Fails if the sizes differ. */
GPUARR_API gpuarr *gpuarr_reshape(const gpuarr *a, int ndim, const int64_t *shape);

/* The axes in reverse order: a.T. */
GPUARR_API gpuarr *gpuarr_transpose(const gpuarr *a);

/* Axis i of the result is axis axes[i] of `a`. Fails unless each axis is named once. */
GPUARR_API gpuarr *gpuarr_transpose_axes(const gpuarr *a, int naxes, const int *axes);

/* a[start[0]:stop[0]:step[0], ...] over the first `naxes` axes, with Python's rules: bounds are
 * clipped, and a negative step goes backwards. Fails for a step of 0. */
GPUARR_API gpuarr *gpuarr_slice(const gpuarr *a, int naxes, const int64_t *start,
                                const int64_t *stop, const int64_t *step);

/* The same along one axis. */
GPUARR_API gpuarr *gpuarr_slice_axis(const gpuarr *a, int axis, int64_t start, int64_t stop,
                                     int64_t step);

/* The elements at one index of an axis, without that axis. Fails for an index out of range. */
GPUARR_API gpuarr *gpuarr_index_axis(const gpuarr *a, int axis, int64_t index);

/* `a` repeated along new leading axes and those of extent 1. Fails if it does not broadcast. */
GPUARR_API gpuarr *gpuarr_broadcast_to(const gpuarr *a, int ndim, const int64_t *shape);

GPUARR_END_DECLS

#endif
