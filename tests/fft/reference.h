/* Transforms by their definition, in long double, and comparing gpuarr's with them. */
#ifndef TESTS_FFT_REFERENCE_H
#define TESTS_FFT_REFERENCE_H

#include <complex.h>

#include "../harness/values.h"

typedef long double complex value;

typedef enum kind {
    FFT,
    IFFT,
    RFFT,
    IRFFT,
    KINDS
} kind;

/* The middle axis of an array of shape (outer, length, inner). */
typedef struct problem {
    kind kind;
    gpuarr_dtype part; /* float32 or float64 */
    int64_t outer, length, inner;
    gpuarr_fft_norm norm;
    int64_t offset; /* elements of its storage that come before the input */
} problem;

/* Random numbers from -1 to 1, in the scope of the test. */
gpuarr *noise(gpuarr_context *ctx, gpuarr_dtype dtype, int rank, const int64_t *shape);

gpuarr *transformed(const gpuarr *a, kind which, int axis, int64_t length, gpuarr_fft_norm norm);

/* Fails unless the transform of random numbers runs on `backend`, is right, and leaves them alone.
 * Of many or long lines, a sample of the results is checked. */
void check_problem(gpuarr_context *ctx, test_backend backend, problem p);

/* Fails unless two arrays have one shape, and differ by a few roundings of `got`'s type in the
 * root of the mean square. */
#define assert_close(got, wanted) check_close(__LINE__, got, wanted)
void check_close(int line, const gpuarr *got, const gpuarr *wanted);

/* Fails unless an array's elements are exactly these. */
#define assert_complex(a, ...)                                           \
    check_complex(__LINE__, a, COUNT_OF(((const value[]){__VA_ARGS__})), \
                  (const value[]){__VA_ARGS__})
void check_complex(int line, const gpuarr *a, int count, const value *wanted);

/* Skips the test if it is of a device, and the library has no transforms for those. */
gpuarr_context *context_for_transforms(test_backend backend);

#endif
