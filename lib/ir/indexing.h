/* Reading or writing an array at positions that other arrays give, as a back end sees it.
 *
 * Each point of a space names one element of the array, which is at
 *
 *     array.offset + point . array.strides + the sum over k of index k at the point * its stride
 *
 * A take copies that element to a dense result. A put or an add writes to it, in an output that
 * starts as a copy of the array unless the two are the same memory. A point with an index out of
 * range takes zero and writes nothing. */
#ifndef GPUARR_IR_INDEXING_H
#define GPUARR_IR_INDEXING_H

#include <gpuarr/index.h>

#include "ir/program.h"

typedef enum gpuarr_indexing_kind {
    GPUARR_INDEXING_TAKE,
    GPUARR_INDEXING_PUT, /* of the points that meet, the last wins */
    GPUARR_INDEXING_ADD
} gpuarr_indexing_kind;

/* The inputs. Those that a request does not have are NULL. */
enum {
    GPUARR_INPUT_ARRAY,
    GPUARR_INPUT_VALUES, /* an add without them counts */
    GPUARR_INPUT_EDGES,
    GPUARR_INPUT_INDICES
};

enum {
    /* Up to so many terms are added plainly, and more with a correction for the rounding. */
    GPUARR_FEW_TURNS = 16
};

/* The axis that an array of indices runs along. */
typedef struct gpuarr_bound {
    int64_t extent;
    int axis; /* as the user knows it, or -1 for all the elements in a row */
    gpuarr_dtype dtype;
    bool wraps; /* negative indices count from its end, and are not out of range */
} gpuarr_bound;

typedef struct gpuarr_indexer {
    gpuarr_bound bound;
    int64_t stride; /* of that axis, in the array */
    gpuarr_access access;
} gpuarr_indexer;

typedef struct gpuarr_indexing {
    const char *operation; /* static */
    gpuarr_indexing_kind kind;
    gpuarr_dtype dtype;
    int element_size;
    int64_t array_bytes;
    bool is_distinct; /* the caller knows that no two points meet */

    /* For a histogram. Its one indexer holds samples, each of which stands for the bin that it is
     * in. One that is in none is passed over. Otherwise GPUARR_DTYPE_INVALID. */
    gpuarr_dtype edge_dtype;

    int rank;
    int64_t shape[GPUARR_MAX_AXES];
    gpuarr_access array, values;
    int count;
    gpuarr_indexer indexers[GPUARR_MAX_INDICES];

    /* The space in three parts, outermost first. Only points that differ in nothing but their turn
     * can meet. Those that differ in nothing but their lane have the same indices. */
    int64_t lines, turns, lanes;
} gpuarr_indexing;

/* Sorts the axes into those parts, and merges them where it can. What is only copied gets elements
 * as wide as its lanes allow, up to 16 bytes. Complex numbers are added as pairs of real ones. Back
 * ends take only simplified requests, which have at least one axis. */
void gpuarr_indexing_simplify(gpuarr_indexing *request);

static inline int64_t gpuarr_indexing_size(const gpuarr_indexing *request)
{
    return request->lines * request->turns * request->lanes;
}

static inline bool gpuarr_indexing_corrects(const gpuarr_indexing *request)
{
    return request->kind == GPUARR_INDEXING_ADD && gpuarr_is_float(request->dtype) &&
           request->turns > GPUARR_FEW_TURNS;
}

static inline bool gpuarr_indexing_has_bins(const gpuarr_indexing *request)
{
    return request->edge_dtype != GPUARR_DTYPE_INVALID;
}

static inline bool gpuarr_indexing_needs_doubles(const gpuarr_indexing *request)
{
    return (request->kind == GPUARR_INDEXING_ADD && request->dtype == GPUARR_F64) ||
           request->edge_dtype == GPUARR_F64;
}

/* The furthest position that an access reaches. */
int64_t gpuarr_indexing_reach(const gpuarr_indexing *request, const gpuarr_access *access);

/* What a back end leaves about the first index that it found out of range. It starts as zeros. */
typedef struct gpuarr_finding {
    uint32_t is_found; /* any other value than 0 */
    uint32_t indexer;
    uint32_t low, high; /* of the index, extended to 64 bits */
} gpuarr_finding;

#endif
