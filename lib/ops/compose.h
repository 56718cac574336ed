/* Writing one operation in terms of other public ones:
 *
 *     gpuarr_scope *scope = gpuarr_compose_begin("outer", 2, (const gpuarr *[]){a, b});
 *     return scope ? gpuarr_compose_end("outer", scope, gpuarr_mul(column(a), row(b))) : NULL;
 *
 * The steps free nothing and check nothing, since a NULL passes through them all. */
#ifndef GPUARR_OPS_COMPOSE_H
#define GPUARR_OPS_COMPOSE_H

#include "ops/check.h"

/* Opens a scope for the steps. Fails if an operand is NULL, or if their contexts differ. */
gpuarr_scope *gpuarr_compose_begin(const char *operation, int count, const gpuarr *const *operands);

/* Puts `operation` in the place of the name in the error, and returns its status. */
gpuarr_status gpuarr_rename_error(const char *operation);

/* Returns `result`, and does that if it is NULL. */
gpuarr *gpuarr_named(const char *operation, gpuarr *result);

/* Ends the scope, and returns a new handle to `result`, which may be an operand, or NULL. */
gpuarr *gpuarr_compose_end(const char *operation, gpuarr_scope *scope, const gpuarr *result);

/* A new handle to the value of `a`. Unlike one from gpuarr_keep, it is in the innermost scope. */
gpuarr *gpuarr_another(const char *operation, const gpuarr *a);

/* The same, in `ctx` if it is made of scalars. Work on it would go to the default context. */
gpuarr *gpuarr_another_in(const char *operation, gpuarr_context *ctx, const gpuarr *a);

/* Tells the tapes that `result`, a new handle or NULL, is a function of `a` whose gradient is 0,
 * and returns it. That is for floats which are made from booleans, or from nothing. */
gpuarr *gpuarr_without_slope(const gpuarr *a, gpuarr *result);

/* `a` as `dtype`. Unlike gpuarr_astype, this leaves a view of that type a view. */
const gpuarr *gpuarr_as(const gpuarr *a, gpuarr_dtype dtype);

/* The elements of `a` along one axis. */
gpuarr *gpuarr_flat(const gpuarr *a);

/* 0, 1, 2 and so on, from which a plain form calls its _axes form. */
extern const int gpuarr_every_axis[GPUARR_MAX_DIMS];

/* The arguments of a composed reduction. */
typedef struct gpuarr_over {
    int count;
    const int *axes;
    bool keepdims;
    double order; /* of a norm, or the `ddof` of a variance */
} gpuarr_over;

#define GPUARR_OVER(over) (over).count, (over).axes, (over).keepdims

/* Runs the steps of a composed reduction as `operation`. They are not given a NULL. */
gpuarr *gpuarr_compose_over(const char *operation,
                            const gpuarr *(*steps)(const gpuarr *a, gpuarr_over over),
                            const gpuarr *a, gpuarr_over over);

/* The same for one that has a rule of its own for its gradient, which gets these details. */
gpuarr *gpuarr_primitive_over(const char *operation,
                              const gpuarr *(*steps)(const gpuarr *a, gpuarr_over over),
                              const gpuarr *a, gpuarr_over over);

typedef struct gpuarr_over_details {
    uint32_t axes;
    double order;
} gpuarr_over_details;

#endif
