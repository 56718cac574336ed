/* What the tests of the expression language share. */
#ifndef TESTS_EXPR_SUITE_H
#define TESTS_EXPR_SUITE_H

#include "../support/support.h"

/* The value of `text`, with these arrays:
 *
 *     a  float32  [[1, 2, 3], [4, 5, 6]]
 *     v  float64  [0.5, -1, 2]
 *     i  int32    [7, -3, 2]
 *     m  bool     [True, False, True]
 */
gpuarr *evaluate(gpuarr_context *ctx, const char *text);

/* Fails unless `a`, which came from `text`, is as `expected` says: "float32[1,2] 0.5 3". */
void assert_value(const char *text, const gpuarr *a, const char *expected);

void add_call_tests(Suite *suite);
void add_error_tests(Suite *suite);

#endif
