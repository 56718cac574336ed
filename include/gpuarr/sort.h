/* Sorting, and what follows from it. The order is NumPy's: -0 equals 0, NaN of either sign comes
 * last, and complex numbers go by their real parts and then their imaginary ones.
 *
 * A function that returns an array returns a new handle, or NULL and an error. One with several
 * results gives a new handle for each, or fails and gives none. An axis may be negative. */
#ifndef GPUARR_SORT_H
#define GPUARR_SORT_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* `a` with each line along an axis in ascending order. Fails if there is no such axis. */
GPUARR_API gpuarr *gpuarr_sort_axis(const gpuarr *a, int axis);

/* The int64 indices along the axis that sort each line. Equal elements keep their order. */
GPUARR_API gpuarr *gpuarr_argsort_axis(const gpuarr *a, int axis);

typedef enum gpuarr_side {
    GPUARR_SIDE_LEFT = 0, /* before the elements that are equal */
    GPUARR_SIDE_RIGHT = 1 /* after them */
} gpuarr_side;

/* For each of `values`, the int64 index at which inserting it would keep `sorted` in order. They
 * are compared in their common type. Fails unless `sorted` is 1-d. If it is not in order, the
 * indices are still from 0 to its length. */
GPUARR_API gpuarr *gpuarr_searchsorted(const gpuarr *sorted, const gpuarr *values,
                                       gpuarr_side side);

GPUARR_END_DECLS

#endif
