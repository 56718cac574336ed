/* Checking gradients against central differences in float64. A function of the language is checked
 * most simply by a line in tests/autodiff/cases. */
#ifndef TESTS_HARNESS_DIFFERENCES_H
#define TESTS_HARNESS_DIFFERENCES_H

#include "../support/support.h"

enum {
    TEST_MOST_VARIABLES = 8
};

/* Builds an array of any shape from `inputs`, which belong to `ctx`. It runs in a scope. */
typedef const gpuarr *(*test_function)(gpuarr_context *ctx, const gpuarr *const *inputs,
                                       const void *user);

/* A function, and a point that is not within 1e-5 of a kink. Its arrays may be of any context. */
typedef struct test_problem {
    const char *name;
    test_function function;
    const void *user;
    int count;
    const gpuarr *inputs[TEST_MOST_VARIABLES];
} test_problem;

/* Fails unless the gradient that `ctx` computes for each element of each input, with a random seed,
 * is the difference that the host computes. */
void test_check_gradients(gpuarr_context *ctx, const test_problem *problem);

/* The same for the gradients of the gradients. */
void test_check_second_gradients(gpuarr_context *ctx, const test_problem *problem);

/* Fails unless inputs of float32, as reversed and transposed views, get gradients of their own type
 * that are near those of float64. */
void test_check_narrow_gradients(gpuarr_context *ctx, const test_problem *problem);

#endif
