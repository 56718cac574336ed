/* What the tests of random numbers share: doc/random.md in plain C, one element at a time. */
#ifndef TESTS_DRAWING_SUITE_H
#define TESTS_DRAWING_SUITE_H

#include "../harness/backends.h"
#include "../harness/values.h"

/* What a generator should be. */
typedef struct model {
    uint64_t seed, stream, position;
} model;

void model_philox(const uint32_t counter[4], const uint32_t key[2], uint32_t block[4]);

/* A generator whose next four words are `block`. */
model model_before(const uint32_t block[4]);

/* Each of these takes one element, and moves the model on. */
uint32_t model_word(model *self);
uint64_t model_pair(model *self);
number model_uniform(model *self, double low, double high, gpuarr_dtype dtype);
number model_standard_normal(model *self, gpuarr_dtype dtype);

/* From 0 to `most`, which is included. */
uint64_t model_integer(model *self, uint64_t most);

/* Takes `count` elements, and returns their order, which the caller frees. */
int64_t *model_permutation(model *self, int64_t count);

/* A real generator at the same place, which the caller frees. */
gpuarr_generator *generator_like(gpuarr_context *ctx, model like);

/* Reads an array, which must be of that type, into memory that the caller frees. */
number *numbers_of(const gpuarr *a, gpuarr_dtype dtype);

/* Adds a test for each back end, but for the device's CPU shape only in a full run. */
void add_to_cross_section(TCase *group, const TTest *test);

void add_stream_tests(Suite *suite);
void add_use_tests(Suite *suite);
void add_generator_tests(Suite *suite);

#endif
