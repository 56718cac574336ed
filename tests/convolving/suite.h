/* What the tests of convolution share. Their data are small whole numbers, whose sums are exact in
 * any order, so nothing but the FFT needs a tolerance. */
#ifndef TESTS_CONVOLVING_SUITE_H
#define TESTS_CONVOLVING_SUITE_H

#include "../support/support.h"

/* An array, and its elements for the reference. */
typedef struct sample {
    gpuarr *array;
    double *at;
} sample;

/* One axis: tap t of window w is on pixel w * stride + t * dilation - padding. */
typedef struct axis {
    int64_t pixels, taps, stride, padding, dilation, windows;
} axis;

typedef struct problem {
    int64_t images, channels, filters, groups;
    axis y, x;
} problem;

/* The three derivatives of the sum of pixel * weight * seed over all taps of all windows. */
typedef struct products {
    double *results, *of_pixels, *of_weights;
} products;

/* Opens the context of a test. What the functions here return lasts until the test ends. */
gpuarr_context *begin_on(test_backend backend);

/* Fails unless all work since then has run on that back end. */
void end_test(void);

/* Skips a device's case unless the whole suite is asked for. */
void only_in_full(test_backend backend);

double *zeros_for(int64_t count);
sample sample_of(gpuarr_dtype dtype, int rank, const int64_t *shape);

/* Makes a sample's array again, once its elements have been changed. */
void remake(sample *s);

/* The pixel under a tap, within its plane; or -1. */
int64_t pixel_under(const problem *p, int64_t window, int64_t tap);

products products_of(const problem *p, const double *pixels, const double *weights,
                     const double *seeds);

/* Fails unless each element is within `tolerance`, or is the same NaN or infinity. */
void expect(const char *what, const gpuarr *a, const double *expected, double tolerance);

/* Checks a function of two samples that `p` describes, and its derivatives up to `order`. */
typedef gpuarr *(*bilinear)(const gpuarr *pixels, const gpuarr *weights, const void *how);
void check_bilinear(const problem *p, bilinear apply, const void *how, sample pixels,
                    sample weights, int order, double tolerance);

void check_filter(gpuarr_dtype dtype, const int64_t shapes[4], gpuarr_convolve_mode mode,
                  gpuarr_convolve_method method, int order);
void check_layer(gpuarr_dtype dtype, problem p, int order);

void add_filter_tests(Suite *suite);
void add_layer_tests(Suite *suite);
void add_pooling_tests(Suite *suite);
void add_call_tests(Suite *suite);

#endif
