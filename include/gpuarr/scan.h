/* Running totals, and finding and selecting the elements that are not zero. */
#ifndef GPUARR_SCAN_H
#define GPUARR_SCAN_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* Running sums and products: of all elements in row-major order, as a 1-d array, or along an axis,
 * which may be negative and fails if it is out of range. Booleans and signed integers give int64,
 * unsigned integers give uint64, and other types their own. A 0-d array counts as a vector. */
GPUARR_API gpuarr *gpuarr_cumsum(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_cumsum_axis(const gpuarr *a, int axis);
GPUARR_API gpuarr *gpuarr_cumprod(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_cumprod_axis(const gpuarr *a, int axis);

/* The same, where NaN leaves the total as it is. */
GPUARR_API gpuarr *gpuarr_nancumsum(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nancumsum_axis(const gpuarr *a, int axis);
GPUARR_API gpuarr *gpuarr_nancumprod(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nancumprod_axis(const gpuarr *a, int axis);

/* The shapes of the following results depend on data. So each of these calls evaluates its mask,
 * waits for the count of true elements, and fails as gpuarr_to_host does. Only the count leaves a
 * device. An element is true unless it is zero, so NaN is. The order is row-major. */

/* The int64 positions of the true elements, in `a` flattened. */
GPUARR_API gpuarr *gpuarr_flatnonzero(const gpuarr *a);

/* Their int64 indices, with a row for each element and a column for each axis of `a`. */
GPUARR_API gpuarr *gpuarr_argwhere(const gpuarr *a);

/* The same as one new array for each axis, in `indices`, which has room for gpuarr_ndim(a). Makes
 * all of them or none. Fails for a 0-d array. */
GPUARR_API gpuarr_status gpuarr_nonzero(const gpuarr *a, gpuarr **indices);

/* NumPy's a[mask]. The mask is boolean, and has the shape of the leading axes of `a`. In the result
 * those are one axis, with an entry for each true element. */
GPUARR_API gpuarr *gpuarr_select_mask(const gpuarr *a, const gpuarr *mask);

/* The slices along `axis` for which the 1-d `condition` is true. It may be shorter than the axis,
 * or longer if the excess is false. */
GPUARR_API gpuarr *gpuarr_compress(const gpuarr *condition, const gpuarr *a, int axis);

/* The same with both arrays flattened. */
GPUARR_API gpuarr *gpuarr_extract(const gpuarr *condition, const gpuarr *a);

GPUARR_END_DECLS

#endif
