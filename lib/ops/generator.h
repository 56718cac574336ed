/* Generators, and how a draw takes its words from one. */
#ifndef GPUARR_OPS_GENERATOR_H
#define GPUARR_OPS_GENERATOR_H

#include <gpuarr/random.h>

#include "ops/map.h"

struct gpuarr_generator {
    gpuarr_context *ctx;
    uint64_t seed, stream;
    _Atomic int64_t position;
};

/* Where in its generator's stream an array is drawn from. */
typedef struct gpuarr_draw {
    const char *operation;
    gpuarr_generator *generator;
    gpuarr_dtype dtype;
    int words;            /* that an element takes: 1 or 2 */
    uint64_t first;       /* the first element's place, counted in such words or pairs */
    gpuarr_map_call like; /* the context and the shape */
} gpuarr_draw;

/* Checks the arguments that every draw has, and sets all but `words` and `first`. */
gpuarr_status gpuarr_draw_init(gpuarr_draw *draw, const char *operation,
                               gpuarr_generator *generator, gpuarr_dtype dtype, int rank,
                               const int64_t *shape);

/* Returns what `build` makes of the generator's next words, and moves it on unless that is NULL.
 * `build` is called again if another thread takes them first. */
gpuarr *gpuarr_draw_with(gpuarr_draw *draw, int words,
                         gpuarr *(*build)(const gpuarr_draw *draw, const void *details),
                         const void *details);

/* Each element's word or pair, as a uint64. NULL and an error if memory runs out. */
gpuarr_node *gpuarr_draw_bits(const gpuarr_draw *draw);

/* For a draw of pairs that needs 128 bits: the pairs that are 2^63 words further on, where no
 * position reaches. */
gpuarr_node *gpuarr_draw_far_bits(const gpuarr_draw *draw);

#endif
