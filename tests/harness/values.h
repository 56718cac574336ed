/* Arrays and answers that a test writes out by hand. */
#ifndef TESTS_HARNESS_VALUES_H
#define TESTS_HARNESS_VALUES_H

#include "number.h"

#define NUMBERS_OF(...) COUNT_OF(((const number[]){__VA_ARGS__})), ((const number[]){__VA_ARGS__})

/* A vector on the host: VECTOR(ctx, GPUARR_F32, 1, 2, NAN). */
#define VECTOR(ctx, dtype, ...) vector_of(ctx, dtype, NUMBERS_OF(__VA_ARGS__))
gpuarr *vector_of(gpuarr_context *ctx, gpuarr_dtype dtype, int64_t count, const number *values);

/* A vector on the host that holds 0, 1, 2 and so on. */
gpuarr *ramp(gpuarr_context *ctx, gpuarr_dtype dtype, int64_t count);

/* An array's elements, which the caller frees. */
number *values_of(const gpuarr *a);

/* The only element of an array. */
number value_of(const gpuarr *a);

/* Fails unless an array's elements, in row-major order, are these, rounded to its type. */
#define assert_values(a, ...) check_values(__FILE__, __LINE__, a, NUMBERS_OF(__VA_ARGS__))
void check_values(const char *file, int line, const gpuarr *a, int64_t count, const number *values);

/* Fails unless an array has elements, and element i is exactly first + i * step. */
#define assert_line(a, first, step) check_line(__FILE__, __LINE__, a, first, step)
void check_line(const char *file, int line, const gpuarr *a, number first, number step);

#define assert_shape(a, ...) check_shape(__FILE__, __LINE__, a, SHAPE(__VA_ARGS__))
void check_shape(const char *file, int line, const gpuarr *a, int rank, const int64_t *shape);

/* slope * a + 1, as one new handle. On a ramp it gives a line, and it is the one kernel that tests
 * of the runtime need. */
gpuarr *affine(const gpuarr *a, int slope);

#endif
