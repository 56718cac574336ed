/* Sorting, and what follows from it. The order is NumPy's: -0 equals 0, NaN of either sign comes
 * last, and complex numbers go by their real parts and then their imaginary ones.
 *
 * A function that returns an array returns a new handle, or NULL and an error. One with several
 * results gives a new handle for each, or fails and gives none. An axis may be negative. */
#ifndef GPUARR_SORT_H
#define GPUARR_SORT_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* `a` with each line along the last axis, or the one given, in ascending order. Fails if there is
 * no such axis. */
GPUARR_API gpuarr *gpuarr_sort(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_sort_axis(const gpuarr *a, int axis);

/* The int64 indices along the axis that sort each line. Equal elements keep their order. */
GPUARR_API gpuarr *gpuarr_argsort(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_argsort_axis(const gpuarr *a, int axis);

/* The `k` largest or smallest elements of each line along an axis, the most extreme first, and
 * their int64 indices. NaN is the largest, and of equal elements the earlier comes first. The two
 * are computed only when they are read. Fails unless `k` is from 0 to the length of the axis. */
GPUARR_API gpuarr_status gpuarr_top_k(const gpuarr *a, int64_t k, int axis, bool largest,
                                      gpuarr **values, gpuarr **indices);

typedef enum gpuarr_side {
    GPUARR_SIDE_LEFT = 0, /* before the elements that are equal */
    GPUARR_SIDE_RIGHT = 1 /* after them */
} gpuarr_side;

/* For each of `values`, the int64 index at which inserting it would keep `sorted` in order. They
 * are compared in their common type. Fails unless `sorted` is 1-d. If it is not in order, the
 * indices are still from 0 to its length. */
GPUARR_API gpuarr *gpuarr_searchsorted(const gpuarr *sorted, const gpuarr *values,
                                       gpuarr_side side);

/* The distinct elements of `a`, sorted and 1-d. All NaNs count as one. How many there are depends
 * on the data, so these three calls sort at once, wait, and fail as gpuarr_to_host does. */
GPUARR_API gpuarr *gpuarr_unique(const gpuarr *a);

/* The same, with how often each occurs, as int64. */
GPUARR_API gpuarr_status gpuarr_unique_counts(const gpuarr *a, gpuarr **values, gpuarr **counts);

/* The same again, with the row-major position in `a` where each first occurs, and in the shape of
 * `a` the index of each element among the values. Results that are not read cost little. */
GPUARR_API gpuarr_status gpuarr_unique_all(const gpuarr *a, gpuarr **values, gpuarr **indices,
                                           gpuarr **inverse, gpuarr **counts);

/* The rest are reductions, with the two forms that gpuarr/reduce.h describes. A result is NaN if
 * any of its elements is, or if there are none. */

/* The middle element, or the mean of the two. Booleans and integers give float64. */
GPUARR_API gpuarr *gpuarr_median(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_median_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);

/* For each fraction in `q`, the value that far through the sorted elements, on a straight line
 * between the two nearest. The result has the axes of `q` first, and the common type of `a` and
 * `q`: a weak scalar keeps float32. These read `q` at once. They fail if it is not from 0 to 1, or
 * if either array is complex. */
GPUARR_API gpuarr *gpuarr_quantile(const gpuarr *a, const gpuarr *q);
GPUARR_API gpuarr *gpuarr_quantile_axes(const gpuarr *a, const gpuarr *q, int naxes,
                                        const int *axes, bool keepdims);

/* The same with `q` from 0 to 100. */
GPUARR_API gpuarr *gpuarr_percentile(const gpuarr *a, const gpuarr *q);
GPUARR_API gpuarr *gpuarr_percentile_axes(const gpuarr *a, const gpuarr *q, int naxes,
                                          const int *axes, bool keepdims);

GPUARR_END_DECLS

#endif
