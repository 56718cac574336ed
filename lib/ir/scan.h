/* Running totals along an axis, as the scan routine of a back end is given them. */
#ifndef GPUARR_IR_SCAN_H
#define GPUARR_IR_SCAN_H

#include "ir/dtype.h"

/* The input and the output are dense, with the shape (outer, length, inner), and the totals run
 * along the middle axis. `length` is at least 2, and the other extents at least 1.
 *
 * Each back end adds floats in an order that depends only on the shape and the device. Where it
 * sums in blocks, it adds the totals before an element to it one level at a time, the nearest
 * first. So a block's last result is exactly what the next one starts from, and the sums of values
 * that are not negative never fall, as in a plain loop. */
typedef struct gpuarr_scan {
    bool multiplies;
    gpuarr_dtype from; /* the input's type. The output's is gpuarr_scan_dtype of it */
    int64_t offset;    /* of the input's first element */
    int64_t outer, length, inner;
} gpuarr_scan;

static inline gpuarr_dtype gpuarr_scan_dtype(gpuarr_dtype from)
{
    const gpuarr_kind kind = gpuarr_dtypes[from].kind;
    return kind >= GPUARR_KIND_FLOAT      ? from
           : kind == GPUARR_KIND_UNSIGNED ? GPUARR_U64
                                          : GPUARR_I64;
}

/* The type that the totals are computed in. */
static inline gpuarr_dtype gpuarr_scan_working_dtype(gpuarr_dtype from)
{
    return gpuarr_computing_dtype(gpuarr_scan_dtype(from));
}

static inline int64_t gpuarr_scan_size(const gpuarr_scan *scan)
{
    return scan->outer * scan->length * scan->inner;
}

#endif
