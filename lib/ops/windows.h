/* The primitives that convolution, pooling and their gradients are made of. These are steps of a
 * composed operation: they need a scope, and pass a NULL on. */
#ifndef GPUARR_OPS_WINDOWS_H
#define GPUARR_OPS_WINDOWS_H

#include <gpuarr/convolve.h>

#include "ir/convolution.h"
#include "ops/compose.h"

/* The type that back ends work in for one that is not complex. Casting their results back to it
 * gives what it would have given. */
gpuarr_dtype gpuarr_window_dtype(gpuarr_dtype dtype);

/* A function that is linear in each of two arrays, for both of one such type. */
typedef const gpuarr *(*gpuarr_bilinear)(const gpuarr *a, const gpuarr *b, const void *how);

/* The same for arrays of any types, in their common one. */
const gpuarr *gpuarr_apply_bilinear(gpuarr_bilinear apply, const gpuarr *a, const gpuarr *b,
                                    const void *how);

/* What a request gives for its inputs, as a routine that no tape can see through. Its type, offsets
 * and pitches are filled in here. Arrays have two axes for a filter, and otherwise four. */
gpuarr *gpuarr_windows_routine(gpuarr_convolution request, const gpuarr *const *inputs);

/* The same as the primitive "windows" or "window_maxima", for any kind but a filter. `aid` is input
 * 1, if the kind has one. */
gpuarr *gpuarr_windows(const gpuarr_convolution *request, const gpuarr *a, const gpuarr *aid);

/* The details of the primitive "filter", for rows and then columns. */
typedef struct gpuarr_filtering {
    int64_t windows[2], padding[2];
    gpuarr_convolve_method method;
} gpuarr_filtering;

/* Correlates two matrices that are not empty, of one type that back ends work in. */
const gpuarr *gpuarr_filter(const gpuarr *pixels, const gpuarr *weights, gpuarr_filtering how);

/* Whether a filter of floats should be faster by FFT; and its results that way, in which NaN and
 * infinity have spread far. */
bool gpuarr_fft_repays(const gpuarr_convolution *filter);
const gpuarr *gpuarr_filter_by_fft(const gpuarr_convolution *filter, const gpuarr *pixels,
                                   const gpuarr *weights);

/* A matrix with `before` zeros in front of each axis, or that many elements fewer if that is
 * negative, and then cut or padded to `shape`. */
const gpuarr *gpuarr_frame(const gpuarr *a, const int64_t before[2], const int64_t shape[2]);

#endif
