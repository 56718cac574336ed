/* Convolution and pooling. Each function returns a new handle, or NULL and an error. */
#ifndef GPUARR_CONVOLVE_H
#define GPUARR_CONVOLVE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* Signals and images */

/* Which results to give, for operands of lengths n and m. */
typedef enum gpuarr_convolve_mode {
    GPUARR_CONVOLVE_FULL = 0, /* wherever they overlap: n + m - 1 */
    GPUARR_CONVOLVE_SAME = 1, /* the middle ones: in 1-d as many as the longer has, and in 2-d n */
    GPUARR_CONVOLVE_VALID = 2 /* where one lies within the other: |n - m| + 1 */
} gpuarr_convolve_mode;

/* The error of a direct sum is relative to its own terms, and that of the FFT to the largest
 * results near it. NaN and infinity reach the same results either way. */
typedef enum gpuarr_convolve_method {
    GPUARR_CONVOLVE_AUTO = 0, /* the one that should be faster, going by types and shapes alone */
    GPUARR_CONVOLVE_DIRECT = 1,
    GPUARR_CONVOLVE_FFT = 2 /* an error for booleans and integers, which are always exact */
} gpuarr_convolve_method;

/* NumPy's functions of two vectors, in their common type. Convolving reverses `v`, and correlating
 * conjugates it. They fail for an empty array or another rank, but convolve takes a 0-d one. */
GPUARR_API gpuarr *gpuarr_convolve(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                                   gpuarr_convolve_method method);
GPUARR_API gpuarr *gpuarr_correlate(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                                    gpuarr_convolve_method method);

/* SciPy's functions of two matrices, with nothing beyond their edges. They also fail in the valid
 * mode unless one is at least as large as the other along both axes. */
GPUARR_API gpuarr *gpuarr_convolve2d(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                                     gpuarr_convolve_method method);
GPUARR_API gpuarr *gpuarr_correlate2d(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                                      gpuarr_convolve_method method);

/* Layers of a network, as in PyTorch
 *
 * Each pair of numbers is for the rows and then the columns. Padding is on both sides, and is at
 * least 0; the others are at least 1. None may pass 2^31 - 1, and nor may the taps of a window. The
 * functions fail for other values, for images without pixels, and if no window fits. */

/* The padding of gpuarr_conv2d that keeps an axis as long as it is. It needs a stride of 1. */
#define GPUARR_PADDING_SAME INT64_MIN

/* Correlates images (batch, channels, height, width), padded with zeros, with weights (filters,
 * channels / groups, rows, columns), and gives (batch, filters, height', width') in their common
 * type. The batch axis may be left out. Each of the `groups`, usually 1, has its own equal share
 * of the channels and of the filters. */
GPUARR_API gpuarr *gpuarr_conv2d(const gpuarr *images, const gpuarr *weights,
                                 const int64_t stride[2], const int64_t padding[2],
                                 const int64_t dilation[2], int64_t groups);

/* Pooling is over the last two axes, and its padding is at most half of the window. With
 * `ceil_mode`, a last window that begins before the end of the pixels may overhang the padding. */

/* The largest pixel of each window, or NaN if it has one. The gradient goes to the first of equal
 * pixels. Fails for complex numbers. */
GPUARR_API gpuarr *gpuarr_max_pool2d(const gpuarr *images, const int64_t window[2],
                                     const int64_t stride[2], const int64_t padding[2],
                                     const int64_t dilation[2], bool ceil_mode);

/* The mean of each window, typed as gpuarr_mean is. The padding counts as zeros, or not at all. */
GPUARR_API gpuarr *gpuarr_avg_pool2d(const gpuarr *images, const int64_t window[2],
                                     const int64_t stride[2], const int64_t padding[2],
                                     bool ceil_mode, bool counts_padding);

GPUARR_END_DECLS

#endif
