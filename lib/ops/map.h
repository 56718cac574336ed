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

/* The node for a checked call. Scalars alone are computed at once. NULL and an error on failure. */
gpuarr_node *gpuarr_map_node(const gpuarr_map_call *map);

/* For building one operation out of several: `op` on `a`, and on `b` if it takes two, in the
 * context, type and shape of `like`. This takes over both references, and passes on a NULL. */
gpuarr_node *gpuarr_map_like(const gpuarr_map_call *like, gpuarr_op op, gpuarr_node *a,
                             gpuarr_node *b);

#endif
