/* Keeping what a mask marks, as the compact routine of a back end is given it.
 *
 * The mask is cut into segments. One launch counts the true elements of each. Their sum gives the
 * result its shape, and with them a second launch knows where each segment's part of it begins. */
#ifndef GPUARR_IR_COMPACTION_H
#define GPUARR_IR_COMPACTION_H

#include "base/arith.h"

/* Input 0 is the mask, which is dense booleans. */
typedef enum gpuarr_compaction_kind {
    GPUARR_COMPACT_COUNTS,    /* gives an int64 for each segment */
    GPUARR_COMPACT_POSITIONS, /* input 1 is those counts; gives an int64 for each true element */
    GPUARR_COMPACT_ROWS       /* likewise, but gives a dense copy of its row of input 2 */
} gpuarr_compaction_kind;

typedef struct gpuarr_compaction {
    gpuarr_compaction_kind kind;
    int64_t length; /* of the mask; at least 1 */

    /* The rows, whose elements are moved as bytes. Without any, `width` is 1. */
    gpuarr_dtype dtype;
    int64_t width, offset, row_stride, column_stride;
} gpuarr_compaction;

enum {
    GPUARR_SEGMENT_UNIT = 4096,
    /* Enough to fill a GPU, and few enough for each to sum the counts. */
    GPUARR_MOST_SEGMENTS = 2048
};

/* These depend on the mask's length alone, since the two launches may run in different places. */
static inline int64_t gpuarr_segment_length(int64_t length)
{
    return gpuarr_div_up(length, (int64_t)GPUARR_MOST_SEGMENTS * GPUARR_SEGMENT_UNIT) *
           GPUARR_SEGMENT_UNIT;
}

static inline int64_t gpuarr_segment_count(int64_t length)
{
    return gpuarr_div_up(length, gpuarr_segment_length(length));
}

#endif
