/* Putting a launch of the user's kernel into the graph. */
#ifndef GPUARR_OPS_LAUNCH_NODES_H
#define GPUARR_OPS_LAUNCH_NODES_H

#include "graph/handle.h"
#include "ir/kernel.h"

/* What a launch does with an argument. Each is NULL unless it is an array that is used so. */
typedef struct gpuarr_use {
    const gpuarr *read;
    gpuarr *written;
} gpuarr_use;

/* Gives each written handle its new value, or changes none. There is a use for each argument. The
 * arrays' entries in `invocation` are not read. */
gpuarr_status gpuarr_add_launch(gpuarr_context *ctx, const gpuarr_invocation *invocation,
                                const gpuarr_use *uses);

#endif
