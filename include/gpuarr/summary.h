/* Reductions that are made of simpler ones, and fuse as those do. The plain and _axes forms take
 * their axes, and fail for them, as those of gpuarr/reduce.h do. */
#ifndef GPUARR_SUMMARY_H
#define GPUARR_SUMMARY_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* Whether any element is not zero, and whether all are. No elements give false and true. */
GPUARR_API gpuarr *gpuarr_any(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_any_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_all(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_all_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);

/* How many elements are not zero, as int64. NaN is not zero. */
GPUARR_API gpuarr *gpuarr_count_nonzero(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_count_nonzero_axes(const gpuarr *a, int naxes, const int *axes,
                                             bool keepdims);

/* As gpuarr_sum, gpuarr_mean and so on, of the elements that are not NaN. Where all are NaN, the
 * sum is 0 and the others are NaN; so is a variance of no more than `ddof` floats. */
GPUARR_API gpuarr *gpuarr_nansum(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nansum_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_nanmean(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nanmean_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_nanvar(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nanvar_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims,
                                      int64_t ddof);
GPUARR_API gpuarr *gpuarr_nanstd(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nanstd_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims,
                                      int64_t ddof);
GPUARR_API gpuarr *gpuarr_nanmin(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nanmin_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);
GPUARR_API gpuarr *gpuarr_nanmax(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_nanmax_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims);

/* sum(abs(a) ** order) ** (1 / order). The plain form has order 2, which over two axes is the
 * Frobenius norm. Order 0 counts the elements that are not zero; INFINITY and -INFINITY give the
 * largest and smallest magnitude, and the last fails for an empty axis. The result is real, and
 * float64 for booleans and integers. */
GPUARR_API gpuarr *gpuarr_norm(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_norm_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims,
                                    double order);

/* The norms of the matrices that two axes span, typed as above. Order 1 is the largest sum of
 * magnitudes down a column, and INFINITY the largest along a row; -1 and -INFINITY are the
 * smallest. Orders 2 and -2 are the largest and smallest of gpuarr_svdvals, and fail as that does.
 * Fails for any other order. */
GPUARR_API gpuarr *gpuarr_matrix_norm(const gpuarr *a, int row_axis, int column_axis, bool keepdims,
                                      double order);

/* Whether abs(a - b) <= atol + rtol * abs(b), for each pair that broadcasting makes. An infinity is
 * close only to itself, and NaN only to NaN, if `equal_nan` is set. NumPy's tolerances are 1e-5 and
 * 1e-8. gpuarr_allclose gives one 0-d boolean for all the pairs. */
GPUARR_API gpuarr *gpuarr_isclose(const gpuarr *a, const gpuarr *b, double rtol, double atol,
                                  bool equal_nan);
GPUARR_API gpuarr *gpuarr_allclose(const gpuarr *a, const gpuarr *b, double rtol, double atol,
                                   bool equal_nan);

/* Whether the shapes and all the elements are the same, as a 0-d boolean. */
GPUARR_API gpuarr *gpuarr_array_equal(const gpuarr *a, const gpuarr *b, bool equal_nan);

/* log(sum(exp(a))), without overflow. Booleans and integers give float64, and no elements give
 * -INFINITY. Fails for a complex array. */
GPUARR_API gpuarr *gpuarr_logsumexp(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_logsumexp_axes(const gpuarr *a, int naxes, const int *axes,
                                         bool keepdims);

/* exp(a) / sum(exp(a)) and its logarithm, without overflow, in the shape of `a` and typed as
 * gpuarr_exp is. The plain form sums over every element. They fail for an empty axis, or a complex
 * array. */
GPUARR_API gpuarr *gpuarr_softmax(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_softmax_axes(const gpuarr *a, int naxes, const int *axes);
GPUARR_API gpuarr *gpuarr_log_softmax(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_log_softmax_axes(const gpuarr *a, int naxes, const int *axes);

GPUARR_END_DECLS

#endif
