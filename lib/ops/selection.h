/* Selections: which elements of an array some arrays of indices name, and the nodes that read and
 * write them. A take and an add of one selection are each other's adjoints. */
#ifndef GPUARR_OPS_SELECTION_H
#define GPUARR_OPS_SELECTION_H

#include "ir/indexing.h"
#include "ops/check.h"

/* Each point of a space names an element. Along an axis that is indexed, the indices at the point
 * say where it is. Along one that an axis of the space walks, the point does. Any other axis has
 * extent 1. These are the details of the nodes, whose operands are the array, the indices, and then
 * any values and edges. The indices and the values have been given the shape of the space. */
typedef struct gpuarr_selection {
    const char *operation; /* static */
    gpuarr_indexing_kind kind;
    bool is_distinct;
    bool refuses_negatives; /* which otherwise count from the end */
    bool has_values, has_edges;

    int rank;
    int64_t shape[GPUARR_MAX_DIMS];
    int walks[GPUARR_MAX_DIMS]; /* for each axis of the space: one of the array, or -1 */

    int count;
    int axes[GPUARR_MAX_INDICES];
    int names[GPUARR_MAX_INDICES]; /* of those axes, as in gpuarr_bound */
} gpuarr_selection;

/* A selection that is being made. It holds a reference to each of its nodes that is not NULL. */
typedef struct gpuarr_selector {
    gpuarr_selection selection;
    gpuarr_context *ctx;
    gpuarr_node *array;
    gpuarr_node *indices[GPUARR_MAX_INDICES];
    int margin; /* how many of the last axes of the space the indices do not reach */
} gpuarr_selector;

/* Begins a selection from the first of an operation's arrays, if they all go together. One of the
 * functions that follow completes it. The selector has to be released, after a failure too. */
gpuarr_status gpuarr_selector_init(gpuarr_selector *selector, const char *operation, int count,
                                   const gpuarr *const *arrays);
void gpuarr_selector_release(gpuarr_selector *selector);

/* Makes the array a row of all its elements. */
gpuarr_status gpuarr_select_flat(gpuarr_selector *selector, gpuarr_node *indices);

/* As take and as take_along_axis do. */
gpuarr_status gpuarr_select_on_axis(gpuarr_selector *selector, gpuarr_node *indices, int axis);
gpuarr_status gpuarr_select_along_axis(gpuarr_selector *selector, gpuarr_node *indices, int axis);

/* For a histogram, whose array is the 1-d table of its bins. */
gpuarr_status gpuarr_select_bins(gpuarr_selector *selector, gpuarr_node *samples);

/* The arguments of gpuarr_index. */
typedef struct gpuarr_subscripts {
    int count;
    const int *axes;
    const gpuarr *const *indices;
    const int *names; /* what errors are to call those axes, or NULL */
} gpuarr_subscripts;

/* Both steps, for those. `values` is any other array of the operation's, or else `a` again. */
gpuarr_status gpuarr_select_by(gpuarr_selector *selector, const char *operation, const gpuarr *a,
                               gpuarr_subscripts by, const gpuarr *values);

/* Whether they are one mask that fits `a`, and then from which axis; or else -1. */
int gpuarr_sole_mask_axis(const gpuarr *a, gpuarr_subscripts by);

/* gpuarr_index, and the writes that match it. */
gpuarr *gpuarr_read_at(const gpuarr *a, gpuarr_subscripts by);
gpuarr_status gpuarr_write_at(const char *operation, gpuarr_indexing_kind kind, gpuarr *a,
                              gpuarr_subscripts by, const gpuarr *values);

/* The selected elements, in the shape of the space. On failure NULL and an error, which does not
 * name the operation. */
gpuarr_node *gpuarr_take_node(const gpuarr_selector *selector);

/* The array after a put or an add of `values`, which have its type and broadcast to the space.
 * Without them, an add to int64 counts. With `edges`, the one array of indices holds samples. */
gpuarr_node *gpuarr_scatter_node(const gpuarr_selector *selector, gpuarr_indexing_kind kind,
                                 gpuarr_node *values, gpuarr_node *edges);

#endif
