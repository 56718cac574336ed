/* Shapes and layouts. */
#include "ir/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "ir/dtype.h"

gpuarr_status gpuarr_check_shape(const char *operation, gpuarr_dtype dtype, int rank,
                                 const int64_t *shape)
{
    if (!gpuarr_dtype_is_valid(dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: %d is not a type", operation, (int)dtype);
    if (rank < 0 || rank > GPUARR_MAX_DIMS)
        return GPUARR_FAIL(rank < 0 ? GPUARR_ERROR_SHAPE : GPUARR_ERROR_LIMIT,
                           "%s: an array has 0 to %d dimensions, not %d", operation,
                           GPUARR_MAX_DIMS, rank);
    if (rank > 0 && !shape)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the shape is NULL", operation);

    /* An extent of 0 does not excuse the others, which strides are made of. */
    int64_t bytes = gpuarr_dtypes[dtype].size;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: shape %s has a negative extent", operation,
                               gpuarr_shape_text(rank, shape).text);
        if (shape[axis] > 0 && __builtin_mul_overflow(bytes, shape[axis], &bytes))
            return GPUARR_FAIL(
                GPUARR_ERROR_LIMIT,
                "%s: shape %s of %s is too large: its size in bytes overflows 63 bits", operation,
                gpuarr_shape_text(rank, shape).text, gpuarr_dtypes[dtype].name);
    }
    return GPUARR_OK;
}

bool gpuarr_shape_broadcast(int *rank, int64_t *shape, int other_rank, const int64_t *other)
{
    const int added = other_rank - *rank;
    if (added > 0) {
        for (int axis = other_rank - 1; axis >= 0; axis--)
            shape[axis] = axis < added ? 1 : shape[axis - added];
        *rank = other_rank;
    }
    int64_t *aligned = shape + *rank - other_rank;
    for (int axis = 0; axis < other_rank; axis++) {
        if (aligned[axis] == 1)
            aligned[axis] = other[axis];
        else if (other[axis] != 1 && other[axis] != aligned[axis])
            return false;
    }
    return true;
}

bool gpuarr_shape_broadcasts_to(int rank, const int64_t *shape, int to_rank, const int64_t *to)
{
    for (int back = 1; back <= rank; back++)
        if (back > to_rank || (shape[rank - back] != 1 && shape[rank - back] != to[to_rank - back]))
            return false;
    return true;
}

gpuarr_shape_string gpuarr_shape_text(int rank, const int64_t *shape)
{
    gpuarr_shape_string string = {"("};
    size_t used = 1;
    for (int axis = 0; axis < rank; axis++)
        used += (size_t)snprintf(string.text + used, sizeof string.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape[axis]);
    snprintf(string.text + used, sizeof string.text - used, "%s", rank == 1 ? ",)" : ")");
    return string;
}

void gpuarr_layout_dense(gpuarr_layout *layout, int rank, const int64_t *shape)
{
    layout->rank = rank;
    layout->offset = 0;
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        layout->shape[axis] = shape[axis];
        layout->strides[axis] = stride;
        stride *= shape[axis];
    }
}

bool gpuarr_layout_is_dense(const gpuarr_layout *layout)
{
    int64_t stride = 1;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        if (layout->shape[axis] != 1 && layout->strides[axis] != stride)
            return false;
        stride *= layout->shape[axis];
    }
    return true;
}

void gpuarr_layout_insert_axis(gpuarr_layout *layout, int axis)
{
    for (int moved = layout->rank++; moved > axis; moved--) {
        layout->shape[moved] = layout->shape[moved - 1];
        layout->strides[moved] = layout->strides[moved - 1];
    }
    layout->shape[axis] = 1;
    layout->strides[axis] = 0;
}

void gpuarr_layout_drop_axis(gpuarr_layout *layout, int axis)
{
    for (layout->rank--; axis < layout->rank; axis++) {
        layout->shape[axis] = layout->shape[axis + 1];
        layout->strides[axis] = layout->strides[axis + 1];
    }
}

void gpuarr_layout_broadcast(gpuarr_layout *layout, int rank, const int64_t *shape)
{
    const int added = rank - layout->rank;
    for (int axis = rank - 1; axis >= 0; axis--) {
        const bool repeats = axis < added || layout->shape[axis - added] == 1;
        layout->strides[axis] = repeats ? 0 : layout->strides[axis - added];
        layout->shape[axis] = shape[axis];
    }
    layout->rank = rank;
}

/* The same map with as few axes as possible. */
static void merge_axes(const gpuarr_layout *layout, gpuarr_layout *merged)
{
    merged->rank = 0;
    merged->offset = layout->offset;
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t extent = layout->shape[axis];
        if (extent == 1)
            continue;
        const int last = merged->rank - 1;
        const bool joins = last >= 0 && merged->strides[last] == layout->strides[axis] * extent;
        const int into = joins ? last : merged->rank++;
        merged->shape[into] = joins ? merged->shape[last] * extent : extent;
        merged->strides[into] = layout->strides[axis];
    }
}

/* A position is a number whose digits are the indices along the axes of `inner`. The offset and
 * each stride of `outer` are split into such digits. If no sum of them can carry into the next
 * digit, each digit follows `outer` linearly, and so does the position that `inner` makes of them.
 */
bool gpuarr_layout_compose(gpuarr_layout *outer, const gpuarr_layout *inner)
{
    gpuarr_layout digits;
    merge_axes(inner, &digits);

    int64_t strides[GPUARR_MAX_DIMS];
    int64_t undivided[GPUARR_MAX_DIMS];
    for (int axis = 0; axis < outer->rank; axis++) {
        strides[axis] = 0;
        undivided[axis] = outer->shape[axis] > 1 ? outer->strides[axis] : 0;
    }
    int64_t offset = digits.offset;
    int64_t start = outer->offset;
    for (int place = digits.rank - 1; place >= 0; place--) {
        const int64_t radix = digits.shape[place];
        int64_t lowest = start % radix;
        int64_t highest = lowest;
        offset += lowest * digits.strides[place];
        start /= radix;
        for (int axis = 0; axis < outer->rank; axis++) {
            const int64_t digit = undivided[axis] % radix;
            undivided[axis] /= radix;
            *(digit < 0 ? &lowest : &highest) += digit * (outer->shape[axis] - 1);
            strides[axis] += digit * digits.strides[place];
        }
        if (lowest < 0 || highest >= radix)
            return false;
    }
    outer->offset = offset;
    memcpy(outer->strides, strides, (size_t)outer->rank * sizeof *strides);
    return true;
}
