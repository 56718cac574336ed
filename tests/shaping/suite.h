/* What the tests of making, shaping, summarising and printing arrays share. */
#ifndef TESTS_SHAPING_SUITE_H
#define TESTS_SHAPING_SUITE_H

#include "../harness/backends.h"
#include "../harness/harness.h"
#include "../harness/values.h"

#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define ARRAYS(...) COUNT_OF(((const gpuarr *[]){__VA_ARGS__})), ((const gpuarr *[]){__VA_ARGS__})

/* The row-major index of the element at some coordinates. */
int64_t index_at(const extents *shape, const int64_t *at);

/* The same values, as work that is still pending. */
const twin *pending(const twin *x);

/* Runs `check` on arrays of a shape. The host takes every type and layout, stored and pending, and
 * a device takes one array unless it is asked for all. */
void for_each_operand(test_backend backend, const extents *shape, void (*check)(const twin *x));

void add_arranging_tests(Suite *suite);
void add_region_tests(Suite *suite);
void add_summary_tests(Suite *suite);
void add_language_tests(Suite *suite);
void add_printing_tests(Suite *suite);
void add_error_tests(Suite *suite);

#endif
