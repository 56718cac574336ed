/* Random numbers, from Philox4x32-10. They are made where they are used: a draw takes no memory,
 * and fuses as any element-wise operation does. doc/random.md defines each one, and the same seed
 * gives the same numbers in every version. They are not for cryptography.
 *
 * A draw returns a new handle in its generator's context, and moves the generator past the words
 * that it takes. On failure it returns NULL and an error, and leaves the generator as it was. It
 * fails for a shape as gpuarr_zeros does, or if the position would pass INT64_MAX. */
#ifndef GPUARR_RANDOM_H
#define GPUARR_RANDOM_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* A position in a stream of random 32-bit words. Threads may share one: each draw gets words of its
 * own, in whichever order the calls come. */
typedef struct gpuarr_generator gpuarr_generator;

/* A generator at the start of one of a seed's streams, which the caller owns and no scope does. Any
 * two streams are independent, so give each thread or task its own, counting from 0. It keeps its
 * context alive. */
GPUARR_API gpuarr_generator *gpuarr_generator_new(gpuarr_context *ctx, uint64_t seed,
                                                  uint64_t stream);

/* Releases a generator. Its draws stay valid. Does nothing for NULL. */
GPUARR_API void gpuarr_generator_free(gpuarr_generator *generator);

/* How many words of its stream are behind it: with the seed and the stream, all that a run needs to
 * resume. The getter returns -1 for NULL, and the setter fails for a negative position. */
GPUARR_API int64_t gpuarr_generator_get_position(const gpuarr_generator *generator);
GPUARR_API gpuarr_status gpuarr_generator_set_position(gpuarr_generator *generator,
                                                       int64_t position);

/* Floats from `low` up to but never `high`, which are first rounded to the type. Equal bounds give
 * that value. Fails unless the type is GPUARR_F16, GPUARR_F32 or GPUARR_F64, the bounds and their
 * distance are finite in it, and it has a value in the range. */
GPUARR_API gpuarr *gpuarr_random_uniform(gpuarr_generator *generator, double low, double high,
                                         gpuarr_dtype dtype, int ndim, const int64_t *shape);

/* Normally distributed floats of the same types. They reach 7.4 deviations from the mean, or 9.3 in
 * float64. Fails for a negative deviation, or if what they reach is not finite in the type. */
GPUARR_API gpuarr *gpuarr_random_normal(gpuarr_generator *generator, double mean, double deviation,
                                        gpuarr_dtype dtype, int ndim, const int64_t *shape);

/* Integers or booleans from `low` up to `high`, which is included if `endpoint` is set. No value's
 * chance is off by more than one part in 2^32. Fails if the range is empty, or if the type cannot
 * hold all of it. */
GPUARR_API gpuarr *gpuarr_random_integers(gpuarr_generator *generator, int64_t low, int64_t high,
                                          bool endpoint, gpuarr_dtype dtype, int ndim,
                                          const int64_t *shape);
GPUARR_API gpuarr *gpuarr_random_integers_uint(gpuarr_generator *generator, uint64_t low,
                                               uint64_t high, bool endpoint, gpuarr_dtype dtype,
                                               int ndim, const int64_t *shape);

/* The stream itself, as GPUARR_U32 or GPUARR_U64. Fails for any other type. */
GPUARR_API gpuarr *gpuarr_random_bits(gpuarr_generator *generator, gpuarr_dtype dtype, int ndim,
                                      const int64_t *shape);

/* The int64 numbers below `count`, in random order. This sorts, so it does take memory. */
GPUARR_API gpuarr *gpuarr_random_permutation(gpuarr_generator *generator, int64_t count);

/* The slices of `a` along an axis, in the order that gpuarr_random_permutation would give. Fails if
 * there is no such axis, or if `a` is of another context. */
GPUARR_API gpuarr *gpuarr_random_permutation_of(gpuarr_generator *generator, const gpuarr *a,
                                                int axis);

GPUARR_END_DECLS

#endif
