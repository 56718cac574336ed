/* The parts of the suite for indexing, and their reference. */
#ifndef TESTS_INDEXING_SUITE_H
#define TESTS_INDEXING_SUITE_H

#include "../harness/backends.h"
#include "../harness/harness.h"
#include "../harness/values.h"

void add_read_tests(Suite *suite);
void add_write_tests(Suite *suite);
void add_bin_tests(Suite *suite);
void add_error_tests(Suite *suite);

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
#define assert_holds(a, shape, ...) \
    check_holds(__FILE__, __LINE__, a, shape, NUMBERS_OF(__VA_ARGS__))
void check_holds(const char *file, int line, const gpuarr *a, int rank, const int64_t *shape,
                 int count, const number *wanted);

/* The value of an expression without names. */
gpuarr *evaluate(gpuarr_context *ctx, const char *text);

#endif
