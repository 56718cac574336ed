/* Views: other arrangements of an array's elements, which share its storage. A negative axis or
 * index counts from the end. */
#ifndef GPUARR_SHAPE_H
#define GPUARR_SHAPE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* The same elements, in row-major order, in another shape. One extent may be -1, for whatever is
 * left. If strides cannot express the result, evaluating it copies. Fails if the sizes differ. */
GPUARR_API gpuarr *gpuarr_reshape(const gpuarr *a, int ndim, const int64_t *shape);

/* The axes in reverse order: a.T. */
GPUARR_API gpuarr *gpuarr_transpose(const gpuarr *a);

/* Axis i of the result is axis axes[i] of `a`. Fails unless each axis is named once. */
GPUARR_API gpuarr *gpuarr_transpose_axes(const gpuarr *a, int naxes, const int *axes);

/* `a` with two axes exchanged. */
GPUARR_API gpuarr *gpuarr_swapaxes(const gpuarr *a, int axis1, int axis2);

/* `a` with one axis, or several, moved to new places. The others keep their order. Fails for an
 * axis that is out of range or repeated, as do all of the functions here that take a list of them.
 */
GPUARR_API gpuarr *gpuarr_moveaxis(const gpuarr *a, int source, int destination);
GPUARR_API gpuarr *gpuarr_moveaxis_axes(const gpuarr *a, int naxes, const int *sources,
                                        const int *destinations);

/* `a` without its axes of extent 1, or without those listed. Fails if one has another extent. */
GPUARR_API gpuarr *gpuarr_squeeze(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_squeeze_axes(const gpuarr *a, int naxes, const int *axes);

/* `a` with one new axis of extent 1, or several. They are numbered as axes of the result. */
GPUARR_API gpuarr *gpuarr_expand_dims(const gpuarr *a, int axis);
GPUARR_API gpuarr *gpuarr_expand_dims_axes(const gpuarr *a, int naxes, const int *axes);

/* `a` in reverse order along every axis, or along those listed. */
GPUARR_API gpuarr *gpuarr_flip(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_flip_axes(const gpuarr *a, int naxes, const int *axes);

/* The elements at index i of `axis1` and i + offset of `axis2`, along a last axis that takes the
 * place of those two. */
GPUARR_API gpuarr *gpuarr_diagonal(const gpuarr *a, int64_t offset, int axis1, int axis2);

/* a[start[0]:stop[0]:step[0], ...] over the first `naxes` axes, with Python's rules: bounds are
 * clipped, and a negative step goes backwards. Fails for a step of 0. */
GPUARR_API gpuarr *gpuarr_slice(const gpuarr *a, int naxes, const int64_t *start,
                                const int64_t *stop, const int64_t *step);

/* The same along one axis. */
GPUARR_API gpuarr *gpuarr_slice_axis(const gpuarr *a, int axis, int64_t start, int64_t stop,
                                     int64_t step);

/* a[start[0]:stop[0]:step[0], ...] = value, and the same along one axis. `value` is broadcast to
 * the slice and cast to the type of `a`. Only this handle changes: other handles, slices and
 * pending results keep the old elements, so `value` may be made from `a` itself. The write is lazy,
 * as gpuarr_assign is, and is done in place if nothing else needs those. Fails as gpuarr_slice
 * does, or for a value that does not broadcast, a weak scalar that the type cannot hold, or a
 * mapped `a`. */
GPUARR_API gpuarr_status gpuarr_set_slice(gpuarr *a, int naxes, const int64_t *start,
                                          const int64_t *stop, const int64_t *step,
                                          const gpuarr *value);
GPUARR_API gpuarr_status gpuarr_set_slice_axis(gpuarr *a, int axis, int64_t start, int64_t stop,
                                               int64_t step, const gpuarr *value);

/* The elements at one index of an axis, without that axis. Fails for an index out of range. */
GPUARR_API gpuarr *gpuarr_slice_at(const gpuarr *a, int axis, int64_t index);

/* `a` repeated along new leading axes and those of extent 1. Fails if it does not broadcast. */
GPUARR_API gpuarr *gpuarr_broadcast_to(const gpuarr *a, int ndim, const int64_t *shape);

GPUARR_END_DECLS

#endif
