/* The parts of the suite for indexing, and their reference. */
#ifndef TESTS_INDEXING_SUITE_H
#define TESTS_INDEXING_SUITE_H

#include "../harness/harness.h"

void add_read_tests(Suite *suite);
void add_write_tests(Suite *suite);
void add_bin_tests(Suite *suite);
void add_error_tests(Suite *suite);

/* Adds a test for the host and the GPU's shape, and for the CPU's only if all cases are asked for.
 */
#define add_for_host_and_gpu(tcase, test)                                       \
    (tcase_add_loop_test(tcase, test, TEST_HOST, TEST_CPU_SHAPE + test_full()), \
     tcase_add_loop_test(tcase, test, TEST_GPU_SHAPE, TEST_BACKENDS))

/* Indices from -`extent`, or 0 if the type has no sign, to `extent` - 1. */
const twin *random_indices(test_rig *rig, gpuarr_dtype dtype, int64_t extent, int rank,
                           const int64_t *shape);

/* The row-major positions in `a` that each way of indexing names, as a twin without an array. */
const twin *picks_flat(const twin *a, const twin *indices);
const twin *picks_along(const twin *a, const twin *indices, int axis);
const twin *picks_by(const twin *a, int count, const int *axes, const twin *const *indices);

/* Expects `result` to hold the picked elements of `a`. */
void expect_taken(const twin *a, const twin *picks, gpuarr *result);

/* Expects `result` to be `a` after putting or adding `values`, broadcast, one after another. Sums
 * must be exact. */
void expect_written(const twin *a, const twin *picks, const twin *values, bool adds,
                    gpuarr *result);

/* Fails unless an array has the shape and the values that follow. */
#define assert_holds(a, shape, ...)                                                \
    assert_holds_at(__LINE__, a, shape, COUNT_OF(((const double[]){__VA_ARGS__})), \
                    (const double[]){__VA_ARGS__})
void assert_holds_at(int line, const gpuarr *a, int rank, const int64_t *shape, int count,
                     const double *wanted);

/* The value of an expression without names. */
gpuarr *value_of(gpuarr_context *ctx, const char *text);

#endif
