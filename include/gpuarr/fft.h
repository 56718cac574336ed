/* Discrete Fourier transforms, as in numpy.fft, of any length and in O(n log n) time.
 *
 * A function that returns an array returns a new handle, or NULL and an error. An axis may be
 * negative. float16, float32 and complex64 are transformed in single precision, and all other types
 * in double.
 *
 * Each transform has these forms:
 *
 *     gpuarr_fft         along the last axis
 *     gpuarr_fft_axis    along any one, with a length and a scaling
 *     gpuarr_fft2        along the last two
 *     gpuarr_fftn        along all
 *     gpuarr_fftn_axes   along those listed, with a length for each and a scaling
 *
 * An axis is cut to its length, or padded with zeros. GPUARR_NONE takes it as it is. They fail if
 * there is no such axis, or unless a length is from 1 to 2^60. */
#ifndef GPUARR_FFT_H
#define GPUARR_FFT_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* Which of a transform of length n and its inverse is scaled. The short forms use the first. */
typedef enum gpuarr_fft_norm {
    GPUARR_FFT_BACKWARD = 0, /* the inverse, by 1/n */
    GPUARR_FFT_ORTHO = 1,    /* both, by 1/sqrt(n) */
    GPUARR_FFT_FORWARD = 2   /* the transform, by 1/n */
} gpuarr_fft_norm;

/* Element k of the complex result is the sum of a[j] * exp(-2 pi i j k / n). */
GPUARR_API gpuarr *gpuarr_fft(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_fft_axis(const gpuarr *a, int axis, int64_t length, gpuarr_fft_norm norm);
GPUARR_API gpuarr *gpuarr_fft2(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_fftn(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_fftn_axes(const gpuarr *a, int naxes, const int *axes,
                                    const int64_t *lengths, gpuarr_fft_norm norm);

/* The inverses of those. */
GPUARR_API gpuarr *gpuarr_ifft(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_ifft_axis(const gpuarr *a, int axis, int64_t length,
                                    gpuarr_fft_norm norm);
GPUARR_API gpuarr *gpuarr_ifft2(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_ifftn(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_ifftn_axes(const gpuarr *a, int naxes, const int *axes,
                                     const int64_t *lengths, gpuarr_fft_norm norm);

/* The transform of real numbers, without the half that mirrors the other: of the axis that is
 * listed last, n / 2 + 1 elements are left. They fail for a complex array, or for no axes. */
GPUARR_API gpuarr *gpuarr_rfft(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_rfft_axis(const gpuarr *a, int axis, int64_t length,
                                    gpuarr_fft_norm norm);
GPUARR_API gpuarr *gpuarr_rfft2(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_rfftn(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_rfftn_axes(const gpuarr *a, int naxes, const int *axes,
                                     const int64_t *lengths, gpuarr_fft_norm norm);

/* The inverses of those, which are real. The lengths are those of the result. For the axis that is
 * listed last, GPUARR_NONE makes 2 (m - 1) of m elements, so an odd length has to be given. */
GPUARR_API gpuarr *gpuarr_irfft(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_irfft_axis(const gpuarr *a, int axis, int64_t length,
                                     gpuarr_fft_norm norm);
GPUARR_API gpuarr *gpuarr_irfft2(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_irfftn(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_irfftn_axes(const gpuarr *a, int naxes, const int *axes,
                                      const int64_t *lengths, gpuarr_fft_norm norm);

/* The frequency of each element that gpuarr_fft or gpuarr_rfft gives for `length` samples that are
 * `spacing` apart, in cycles a unit of that. They fail for a length under 1, a spacing of 0, or a
 * type that is not a float. */
GPUARR_API gpuarr *gpuarr_fftfreq(gpuarr_context *ctx, int64_t length, double spacing,
                                  gpuarr_dtype dtype);
GPUARR_API gpuarr *gpuarr_rfftfreq(gpuarr_context *ctx, int64_t length, double spacing,
                                   gpuarr_dtype dtype);

/* `a` rolled so that frequency 0 is in the middle of every axis, or of those listed; and back. */
GPUARR_API gpuarr *gpuarr_fftshift(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_fftshift_axes(const gpuarr *a, int naxes, const int *axes);
GPUARR_API gpuarr *gpuarr_ifftshift(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_ifftshift_axes(const gpuarr *a, int naxes, const int *axes);

/* The least length from `length` on at which transforms are fast, and so the one to pad to. It is 1
 * or even. -1 and an error unless `length` is from 0 to 2^60. */
GPUARR_API int64_t gpuarr_fft_fast_length(int64_t length);

GPUARR_END_DECLS

#endif
