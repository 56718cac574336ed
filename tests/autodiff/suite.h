/* What the tests of tapes share. rules.c, which checks the rules, is a suite of its own. */
#ifndef TESTS_AUTODIFF_SUITE_H
#define TESTS_AUTODIFF_SUITE_H

#include <math.h>

#include "../support/support.h"

void add_tape_tests(Suite *suite);
void add_value_tests(Suite *suite);
void add_user_tests(Suite *suite);
void add_cost_tests(Suite *suite);

/* The two arguments that give float64 elements: vector(ctx, LIST(1, 2, 3)). */
#define LIST(...) COUNT_OF(((const double[]){__VA_ARGS__})), ((const double[]){__VA_ARGS__})

#define ARRAYS(...) COUNT_OF(((const gpuarr *[]){__VA_ARGS__})), ((const gpuarr *[]){__VA_ARGS__})
#define HANDLES(...) COUNT_OF(((gpuarr *[]){__VA_ARGS__})), ((gpuarr *[]){__VA_ARGS__})

/* A context that computes on the host, until the test ends. */
gpuarr_context *host(void);

gpuarr *vector(gpuarr_context *ctx, int count, const double *elements);

/* A new tape that watches `x`. */
gpuarr_tape *tape_on(gpuarr *x);

/* Fails unless `a` has these elements, to a few ULP of float64. NaN is as good as NaN. */
#define assert_elements(a, ...) check_elements(__FILE__, __LINE__, #a, a, LIST(__VA_ARGS__))
void check_elements(const char *file, int line, const char *what, const gpuarr *a, int count,
                    const double *expected);

#endif
