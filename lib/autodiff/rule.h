/* Rules: from the gradients of an operation's outputs to those of its inputs. A rule is written
 * with public operations, in a scope, so it frees nothing and checks nothing, its work fuses, and
 * other tapes record it. It takes shapes and types only from what it is given, since those of a
 * NULL would bring a second error in place of the first. */
#ifndef GPUARR_AUTODIFF_RULE_H
#define GPUARR_AUTODIFF_RULE_H

#include <gpuarr.h>

#include "graph/record.h"
#include "ops/compose.h"

/* What a tape knows of an array that it has not kept. */
typedef struct gpuarr_form {
    gpuarr_dtype dtype;
    int rank;
    const int64_t *shape;
    bool is_transposed; /* its matrices were stored by columns */
} gpuarr_form;

/* One step of a backward pass. Gradients of float16 are carried in float32. */
typedef struct gpuarr_backward {
    gpuarr_context *ctx;
    const void *details; /* as they were reported */
    int input_count, output_count;
    const gpuarr *const *inputs, *const *outputs; /* NULL unless a wanted gradient needs them */
    const gpuarr *const *seeds;       /* of the outputs. NULL stands for zeros, but not for all */
    const gpuarr_form *const *wanted; /* NULL for an input whose gradient is not */
} gpuarr_backward;

/* What a gradient is computed from, beside the seeds. A tape keeps these, and nothing else. */
enum {
    GPUARR_NEEDS_FIRST = 1 << 0, /* input */
    GPUARR_NEEDS_SECOND = 1 << 1,
    GPUARR_NEEDS_OTHERS = 1 << 2,
    GPUARR_NEEDS_INPUTS = GPUARR_NEEDS_FIRST | GPUARR_NEEDS_SECOND | GPUARR_NEEDS_OTHERS,
    GPUARR_NEEDS_OUTPUTS = 1 << 3,
    GPUARR_NEEDS_INTEGERS = 1 << 4, /* or booleans, among the inputs and the outputs */
    GPUARR_IS_FLAT = 1 << 5         /* the gradient is 0, and is never wanted */
};

typedef struct gpuarr_derivative {
    const char *name; /* of the primitive */

    /* Sets each wanted gradient, to NULL on failure. It may have any real type, and the shape that
     * its input was broadcast to. This is NULL if every gradient is flat. */
    void (*apply)(const gpuarr_backward *step, const gpuarr **gradients);

    unsigned needs[3]; /* for the gradient of the first input, the second, and each other */
} gpuarr_derivative;

/* The rules of primitives. Each table ends with a NULL name. */
extern const gpuarr_derivative gpuarr_product_derivatives[];
extern const gpuarr_derivative gpuarr_summary_derivatives[];
extern const gpuarr_derivative gpuarr_index_derivatives[];
extern const gpuarr_derivative gpuarr_scan_derivatives[];
extern const gpuarr_derivative gpuarr_convolve_derivatives[];
extern const gpuarr_derivative gpuarr_decompose_derivatives[];
extern const gpuarr_derivative gpuarr_sparse_derivatives[];

/* `a` in the type that gradients are carried in. */
static inline const gpuarr *gpuarr_widened(const gpuarr *a)
{
    return gpuarr_dtype_of(a) == GPUARR_F16 ? gpuarr_astype(a, GPUARR_F32) : a;
}

/* Zeros of that type, in a form's shape. */
static inline gpuarr *gpuarr_zeros_for(gpuarr_context *ctx, const gpuarr_form *form)
{
    return gpuarr_zeros(ctx, gpuarr_computing_dtype(form->dtype), form->rank, form->shape);
}

/* a / b, but 0 where b is. No 0 is divided by, or the second derivative would be NaN. */
const gpuarr *gpuarr_quotient_or_zero(const gpuarr *a, const gpuarr *b);

/* `a` in a form's shape, which has as many elements. */
const gpuarr *gpuarr_shaped_as(const gpuarr *a, const gpuarr_form *form);

#endif
