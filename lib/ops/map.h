/* Building element-wise nodes. */
#ifndef GPUARR_OPS_MAP_H
#define GPUARR_OPS_MAP_H

#include "ops/check.h"

/* What an element-wise call comes to, once its arguments are checked. */
typedef struct gpuarr_map_call {
    gpuarr_context *ctx;
    gpuarr_op op;
    gpuarr_dtype working;
    bool weak;
    gpuarr_node *operands[3];
    int rank;
    int64_t shape[GPUARR_MAX_DIMS];
} gpuarr_map_call;

/* Checks the operands of `op`, and works out the type and shape. `is_operator` says that Python
 * writes it as one, so that weak operands give a weak result. */
gpuarr_status gpuarr_map_init(gpuarr_map_call *map, const char *operation, gpuarr_op op,
                              bool is_operator, const gpuarr *const *operands);

/* The node for a checked call. Scalars alone are computed at once. An operation on float16 is a
 * cast of one on float32. NULL and an error on failure. */
gpuarr_node *gpuarr_map_node(const gpuarr_map_call *map);

/* Both of those, and a handle for the result. */
gpuarr *gpuarr_map_result(const char *operation, gpuarr_op op, bool is_operator,
                          const gpuarr *const *operands);

/* `node` in a type, which may be the node itself. This takes over the reference, and passes on
 * NULL. */
gpuarr_node *gpuarr_map_cast(gpuarr_node *node, gpuarr_dtype dtype);

/* The real or the imaginary part of a node of any type. */
gpuarr_node *gpuarr_map_part(gpuarr_node *node, bool imaginary);

/* A `like` for gpuarr_map_like, with a node's context and shape. */
gpuarr_map_call gpuarr_map_over(const gpuarr_node *node, gpuarr_dtype working);

/* For building one operation out of several: `op` on `a`, and on `b` if it takes two, in the
 * context, type and shape of `like`. This takes over both references, and passes on a NULL. */
gpuarr_node *gpuarr_map_like(const gpuarr_map_call *like, gpuarr_op op, gpuarr_node *a,
                             gpuarr_node *b);

#endif
