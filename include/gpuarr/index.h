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

/* NumPy's indexing by arrays. Each of `count` arrays applies to one of `axes`, which ascend, and
 * the other axes are whole: a[:, i, j] has the axes 1 and 2. Slice `a` first to mix in slices. The
 * arrays broadcast together. Their shape takes the place of the axes if those are neighbours, and
 * otherwise comes first. A boolean array is a mask over as many axes as it has, and stands for the
 * positions where it is true; the call waits for their number. */
GPUARR_API gpuarr *gpuarr_index(const gpuarr *a, int count, const int *axes,
                                const gpuarr *const *indices);

/* Writes. Each changes only the handle `a`, as gpuarr_assign does, and works in place if nothing
 * else needs the old value. `values` are cast to the type of `a`, and broadcast to the shape that
 * the matching read gives. Where an index is repeated, the last value in row-major order wins. */

/* The write that matches gpuarr_take. Here `values` are taken in row-major order instead, and are
 * repeated or cut short to suit. */
GPUARR_API gpuarr_status gpuarr_put(gpuarr *a, const gpuarr *indices, const gpuarr *values);

/* Those that match gpuarr_take_along_axis, gpuarr_index and gpuarr_select_mask. One value through
 * one mask is element-wise work, which fuses and waits for nothing. */
GPUARR_API gpuarr_status gpuarr_put_along_axis(gpuarr *a, const gpuarr *indices,
                                               const gpuarr *values, int axis);
GPUARR_API gpuarr_status gpuarr_set_index(gpuarr *a, int count, const int *axes,
                                          const gpuarr *const *indices, const gpuarr *values);
GPUARR_API gpuarr_status gpuarr_set_mask(gpuarr *a, const gpuarr *mask, const gpuarr *values);

/* Writes that add, as NumPy's add.at does: every value counts, however often its index is repeated.
 * Runs repeat exactly. They match gpuarr_take_axis, gpuarr_take_along_axis and gpuarr_index, and
 * fail for values of a higher kind than `a`, such as floats for integers. */
GPUARR_API gpuarr_status gpuarr_add_at(gpuarr *a, const gpuarr *indices, const gpuarr *values,
                                       int axis);
GPUARR_API gpuarr_status gpuarr_add_along_axis(gpuarr *a, const gpuarr *indices,
                                               const gpuarr *values, int axis);
GPUARR_API gpuarr_status gpuarr_add_at_index(gpuarr *a, int count, const int *axes,
                                             const gpuarr *const *indices, const gpuarr *values);

/* How often each number from 0 to the largest occurs in the 1-d `a`, as int64, with zeros up to
 * `minlength`. With `weights`, of the same shape, their float64 sums. These wait for the least and
 * the largest, and fail if one is negative. */
GPUARR_API gpuarr *gpuarr_bincount(const gpuarr *a, int64_t minlength);
GPUARR_API gpuarr *gpuarr_bincount_weighted(const gpuarr *a, const gpuarr *weights,
                                            int64_t minlength);

/* How many elements of `a` lie in each bin, as int64. With `weights`, of the same shape, their
 * sums, in their own type. A bin holds its left edge, and the last its right edge too. These read
 * the 1-d `edges`, and fail if they ever fall. */
GPUARR_API gpuarr *gpuarr_histogram(const gpuarr *a, const gpuarr *edges);
GPUARR_API gpuarr *gpuarr_histogram_weighted(const gpuarr *a, const gpuarr *edges,
                                             const gpuarr *weights);

/* The edges of `bins` equal bins from the least element of `a` to the largest, which this waits
 * for, or else from `low` to `high`. They have the type of `a` if that is a float, and are
 * otherwise float64. Fails if the range is not finite, or is too narrow for that many. */
GPUARR_API gpuarr *gpuarr_histogram_bin_edges(const gpuarr *a, int64_t bins);
GPUARR_API gpuarr *gpuarr_histogram_bin_edges_between(const gpuarr *a, int64_t bins, double low,
                                                      double high);

GPUARR_END_DECLS

#endif
