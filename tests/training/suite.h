/* The parts of the suite, and what they share. */
#ifndef TESTS_TRAINING_SUITE_H
#define TESTS_TRAINING_SUITE_H

#include <math.h>
#include <stdlib.h>

#include "../harness/backends.h"
#include "../harness/values.h"

/* Reals in [-1, 1), as `dtype` holds them. They go to `values` too. */
gpuarr *random_array(gpuarr_context *ctx, test_random *random, gpuarr_dtype dtype, double *values,
                     int ndim, const int64_t *shape);

/* Fails unless each element is within `bound` of the one expected. */
void assert_near(const gpuarr *a, const double *expected, double bound);

void assert_same_bits(const gpuarr *a, const gpuarr *b);

/* The loss of one row of logits. Its gradient goes to `slopes`. */
double row_entropy(const double *logits, int classes, int label, double *slopes);

void add_loss_tests(Suite *suite);
void add_optimizer_tests(Suite *suite);
void add_checkpoint_tests(Suite *suite);
void add_network_tests(Suite *suite);

#endif
