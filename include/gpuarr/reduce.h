/* Reductions. The plain form reduces every element to a 0-d array. The _axes form reduces the
 * `naxes` axes listed, which may be negative, and keeps them with extent 1 if `keepdims` is set.
 * It fails for an axis that is out of range or repeated. Pending element-wise work fuses in. */
#ifndef GPUARR_REDUCE_H
#define GPUARR_REDUCE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* Sums and products. Booleans and signed integers give int64, and unsigned ones uint64. float16 is
 * added up in float32, here and below. No elements give 0 and 1. */
GPUARR_API gpuarr *gpuarr_sum(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_sum_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_prod(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_prod_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);

/* Moments, in one pass. Booleans and integers give float64, and no elements give NaN. The variance
 * is real, and divides by the count less `ddof`, which is 0 in the plain form. */
GPUARR_API gpuarr *gpuarr_mean(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_mean_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_var(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_var_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims,
                                   int64_t ddof);
GPUARR_API gpuarr *gpuarr_std(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_std_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims,
                                   int64_t ddof);

/* Extremes: NaN if any element is. They fail if a reduced axis is empty. */
GPUARR_API gpuarr *gpuarr_min(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_min_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_max(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_max_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);

/* The int64 index of the first extreme, or of the first NaN. Over several axes it counts through
 * them in row-major order. They fail if a reduced axis is empty. */
GPUARR_API gpuarr *gpuarr_argmin(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_argmin_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_argmax(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_argmax_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);

GPUARR_END_DECLS

#endif
