/* What a[...] means for arrays, tuples and lists. */
#ifndef GPUARR_EXPR_SUBSCRIPT_H
#define GPUARR_EXPR_SUBSCRIPT_H

#include "expr/term.h"
#include "ops/selection.h"

/* The start, stop and step of a slice, of which each may be GPUARR_NONE. */
gpuarr_status gpuarr_to_slice(const gpuarr_term *term, int64_t *start, int64_t *stop,
                              int64_t *step);

/* `index` is one index, or a tuple of them. Without arrays among them, the result is a view. */
gpuarr_term gpuarr_subscript(gpuarr_workspace *work, const gpuarr_term *target,
                             const gpuarr_term *index);

/* An array's subscript in two steps: one that makes a view, and then indexing that by arrays. */
typedef struct gpuarr_two_steps {
    gpuarr_term basic; /* the subscript, with whole slices in the place of its arrays */
    gpuarr *view;      /* what that gives, with the axes in `order` */
    int order[GPUARR_MAX_DIMS];

    int count; /* of the arrays, which may be 0 */
    int axes[GPUARR_MAX_INDICES], names[GPUARR_MAX_INDICES];
    const gpuarr *indices[GPUARR_MAX_INDICES];
} gpuarr_two_steps;

gpuarr_status gpuarr_split_subscript(gpuarr_workspace *work, gpuarr *a, const gpuarr_term *index,
                                     gpuarr_two_steps *steps);

static inline gpuarr_subscripts gpuarr_second_step(const gpuarr_two_steps *steps)
{
    return (gpuarr_subscripts){steps->count, steps->axes, steps->indices, steps->names};
}

/* A term as an array of indices. An empty list holds integers. */
gpuarr *gpuarr_to_indices(gpuarr_context *ctx, const gpuarr_term *term);

#endif
