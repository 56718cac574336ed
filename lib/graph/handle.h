/* Handles: the user's names for nodes. */
#ifndef GPUARR_GRAPH_HANDLE_H
#define GPUARR_GRAPH_HANDLE_H

#include <gpuarr/array.h>

#include "graph/node.h"

struct gpuarr {
    gpuarr_node *node;
    gpuarr *previous, *next; /* in its scope's ring, or itself if it has no scope */
    bool was_assigned;
    gpuarr_node *mapped; /* whose memory the user has, or NULL */
    bool is_being_written;
};

/* Lets go of what is mapped, if anything is. */
void gpuarr_end_mapping(gpuarr *a);

/* The two halves of a write to a handle. The first evaluates the value that it was last given, so
 * that a loop runs the same kernels in each turn. The second takes a reference to `node`. */
gpuarr_status gpuarr_finish_last_write(const gpuarr *a);
void gpuarr_write_handle(gpuarr *a, gpuarr_node *node);

/* Gives a new node to the user, as the result of `operation`: this takes over the reference. The
 * node may be NULL after a failure in a lower layer. It is evaluated now if it has grown too lazy.
 */
gpuarr *gpuarr_result(const char *operation, gpuarr_node *node);

/* Says that a scope holds the steps of `operation`, which is static. */
void gpuarr_name_scope(gpuarr_scope *scope, const char *operation);

/* The context that arrays share, which is NULL if they are all made of scalars. Fails if one of
 * them is NULL, or if their contexts differ. */
gpuarr_status gpuarr_common_context(const char *operation, int count, const gpuarr *const *arrays,
                                    gpuarr_context **ctx);

#endif
