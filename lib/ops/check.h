/* Checks of arguments that several families of operations share. */
#ifndef GPUARR_OPS_CHECK_H
#define GPUARR_OPS_CHECK_H

#include "base/error.h"
#include "graph/handle.h"

/* A node's shape, for a message. */
#define GPUARR_SHAPE_OF(node) (gpuarr_shape_text((node)->rank, (node)->shape).text)

/* Turns an axis that may count from the end into one that does not. */
gpuarr_status gpuarr_check_axis(const char *operation, const gpuarr_node *node, int *axis);

/* Fails unless `count` axes can be read. */
gpuarr_status gpuarr_check_axis_list(const char *operation, int count, const int *axes);

/* Both of those, for a list in which none may be repeated. `mask` gets a bit for each. */
gpuarr_status gpuarr_check_axes(const char *operation, const gpuarr_node *node, int count,
                                const int *axes, uint32_t *mask);

/* Fails if a cast of `value` to `to` would change more than its rounding or its fraction. */
gpuarr_status gpuarr_check_fits(const char *operation, gpuarr_value value, gpuarr_dtype from,
                                gpuarr_dtype to);

/* `ctx`, or for work on scalars alone the default context. NULL and an error if that fails. */
static inline gpuarr_context *gpuarr_context_or_default(gpuarr_context *ctx)
{
    return ctx ? ctx : gpuarr_default_context();
}

#endif
