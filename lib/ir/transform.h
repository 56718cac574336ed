/* Fourier transforms, as the routine of a back end is given them, and the arithmetic of lengths. */
#ifndef GPUARR_IR_TRANSFORM_H
#define GPUARR_IR_TRANSFORM_H

#include "ir/dtype.h"

typedef enum gpuarr_transform_kind {
    GPUARR_TRANSFORM_FORWARD,
    GPUARR_TRANSFORM_INVERSE,
    GPUARR_TRANSFORM_FROM_REAL, /* forward, to length / 2 + 1 complex numbers */
    GPUARR_TRANSFORM_TO_REAL    /* the inverse of that */
} gpuarr_transform_kind;

/* A length with a larger prime factor becomes a convolution, which from there on rounds less. */
enum {
    GPUARR_LARGEST_RADIX = 127,
    GPUARR_LARGEST_DEVICE_RADIX = 13
};

/* Transforms the middle axis of a dense array of shape (outer, length, inner) into another. Every
 * extent is at least 1, and the length at least 2. */
typedef struct gpuarr_transform {
    gpuarr_dtype dtype; /* float32 or float64, of which a complex number is two */
    gpuarr_transform_kind kind;
    int64_t offset; /* in elements of the input */
    int64_t outer, length, inner;
    double scale; /* of the results */
} gpuarr_transform;

static inline bool gpuarr_transform_is_real(gpuarr_transform_kind kind)
{
    return kind == GPUARR_TRANSFORM_FROM_REAL || kind == GPUARR_TRANSFORM_TO_REAL;
}

static inline bool gpuarr_transform_is_inverse(gpuarr_transform_kind kind)
{
    return kind == GPUARR_TRANSFORM_INVERSE || kind == GPUARR_TRANSFORM_TO_REAL;
}

/* The complex transform that goes the same way. */
static inline gpuarr_transform_kind gpuarr_complex_kind(gpuarr_transform_kind kind)
{
    return gpuarr_transform_is_inverse(kind) ? GPUARR_TRANSFORM_INVERSE : GPUARR_TRANSFORM_FORWARD;
}

/* Whether back ends take this request. If not, its axis has to be moved to the end. */
bool gpuarr_transform_is_direct(const gpuarr_transform *request);

/* Whether a positive length has no prime factor over `largest`. */
bool gpuarr_is_smooth(int64_t length, int largest);

/* The least multiple of `unit`, which is a power of two, that is at least `length` and has no prime
 * factor over 7. Both are at most 2^61. */
int64_t gpuarr_smooth_length(int64_t length, int64_t unit);

/* exp(-2 pi i turn / period), rounded as well as the sine of a small angle is. `turn` is from 0 to
 * `period`, which is under 2^60. */
void gpuarr_root_of_unity(int64_t turn, int64_t period, double root[2]);

#endif
