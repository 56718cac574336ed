/* The product of a sparse matrix and a dense one, as the routine of a back end is given it.
 *
 * Rows differ in length, so the work is shared out along a path instead: it takes a step for each
 * entry of a row, one more to end the row, and goes on to the next. Any equal parts of the path are
 * then about equal work. This is the merge path of Merrill and Garland.
 *
 *     steps    e e . e e e e e e e e . . e e e .       e: an entry; '.': the end of a row
 *     spans   |       |       |       |       | |
 *     splits   0       1       1       2       3 4     the rows that have ended before each
 *
 * A back end cuts the path into pieces of whole spans. A piece stores the rows that end in it, and
 * leaves a carry: its share of the row that it stops in. The carries are added afterwards. */
#ifndef GPUARR_IR_SPARSE_PRODUCT_H
#define GPUARR_IR_SPARSE_PRODUCT_H

#include "base/arith.h"
#include "ir/dtype.h"

enum {
    GPUARR_SPAN_STEPS = 256
};

/* The inputs, in order. The last three have the type of the indices. */
enum {
    GPUARR_SPARSE_VALUES,
    GPUARR_SPARSE_DENSE,   /* `width` elements in a run for each column of the sparse matrix */
    GPUARR_SPARSE_OFFSETS, /* where each row's entries begin, and where the last one's end */
    GPUARR_SPARSE_COLUMNS, /* of each entry, which are in range */
    GPUARR_SPARSE_SPLITS,  /* one for each span, and then `rows` */
    GPUARR_SPARSE_INPUTS
};

/* The output is dense, and has `rows` rows of `width` elements. Every count is at least 1. */
typedef struct gpuarr_sparse_product {
    gpuarr_dtype dtype; /* float32, float64 or int64 */
    bool is_wide;       /* indices are int64, and not int32 */
    int64_t rows, entries, width;
    int64_t stride;                       /* from one row of the dense input to the next */
    int64_t starts[GPUARR_SPARSE_INPUTS]; /* the position of each input's first element */
} gpuarr_sparse_product;

static inline int64_t gpuarr_span_count(int64_t rows, int64_t entries)
{
    return gpuarr_div_up(rows + entries, GPUARR_SPAN_STEPS);
}

#endif
