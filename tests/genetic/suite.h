/* What the tests of the genetic optimiser share. */
#ifndef TESTS_GENETIC_SUITE_H
#define TESTS_GENETIC_SUITE_H

#include "../support/support.h"

void add_breeding_tests(Suite *suite);
void add_error_tests(Suite *suite);
void add_optimum_tests(Suite *suite);
void add_run_tests(Suite *suite);

/* An optimiser that minimises, and that the caller frees. */
gpuarr_genetic *minimiser(gpuarr_context *ctx, int64_t population, int64_t generations);

void set_expression(gpuarr_genetic *ga, const char *text);

/* A problem with a parameter of every kind. Its three forms give the same bits in float64, and its
 * least score is 0, at mixed_optimum. */
enum {
    MIXED_WIDTH = 7
};

extern const double mixed_optimum[MIXED_WIDTH];
extern const char mixed_expression[];
void add_mixed_parameters(gpuarr_genetic *ga);
double mixed_score(const double *values, void *user);
const gpuarr *mixed_scores(const gpuarr *individuals, void *ctx);

/* Fails unless two runs of that problem have found the same in each generation. */
void assert_same_run(const gpuarr_genetic *a, const gpuarr_genetic *b);

#endif
