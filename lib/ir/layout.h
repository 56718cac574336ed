/* Layouts: maps from an index of a shape to a position among elements that lie in a row. */
#ifndef GPUARR_IR_LAYOUT_H
#define GPUARR_IR_LAYOUT_H

#include <gpuarr/types.h>

/* Index i is at offset + sum of i[axis] * strides[axis]. */
typedef struct gpuarr_layout {
    int rank;
    int64_t offset;
    int64_t shape[GPUARR_MAX_DIMS];
    int64_t strides[GPUARR_MAX_DIMS];
} gpuarr_layout;

/* The number of elements of a shape that gpuarr_check_shape has passed. */
static inline int64_t gpuarr_shape_size(int rank, const int64_t *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < rank; axis++)
        size *= shape[axis];
    return size;
}

static inline bool gpuarr_shape_equal(int rank, const int64_t *shape, int other_rank,
                                      const int64_t *other)
{
    if (rank != other_rank)
        return false;
    for (int axis = 0; axis < rank; axis++)
        if (shape[axis] != other[axis])
            return false;
    return true;
}

/* Fails, naming `operation`, unless an array can have this shape and type. */
gpuarr_status gpuarr_check_shape(const char *operation, gpuarr_dtype dtype, int rank,
                                 const int64_t *shape);

/* Widens `shape` so that `other` broadcasts to it. False if they do not fit. */
bool gpuarr_shape_broadcast(int *rank, int64_t *shape, int other_rank, const int64_t *other);

/* Whether a shape broadcasts to another, which stays as it is. */
bool gpuarr_shape_broadcasts_to(int rank, const int64_t *shape, int to_rank, const int64_t *to);

/* A shape as Python writes it, for messages: gpuarr_shape_text(rank, shape).text. */
typedef struct gpuarr_shape_string {
    char text[GPUARR_MAX_DIMS * 22 + 4];
} gpuarr_shape_string;

gpuarr_shape_string gpuarr_shape_text(int rank, const int64_t *shape);

/* The row-major layout of a shape. */
void gpuarr_layout_dense(gpuarr_layout *layout, int rank, const int64_t *shape);

/* Whether the elements follow one another in row-major order, from any offset. */
bool gpuarr_layout_is_dense(const gpuarr_layout *layout);

/* Adds an axis of extent 1 before `axis`, or takes `axis` away. */
void gpuarr_layout_insert_axis(gpuarr_layout *layout, int axis);
void gpuarr_layout_drop_axis(gpuarr_layout *layout, int axis);

/* Repeats a layout to fill a shape that its own broadcasts to. */
void gpuarr_layout_broadcast(gpuarr_layout *layout, int rank, const int64_t *shape);

/* Where `outer` gives row-major positions in the shape of `inner`, makes it give the positions that
 * `inner` gives for those elements. False, with `outer` unchanged, if strides cannot express that,
 * as for most reshapes of a transpose. Slices, transposes and broadcasts always succeed. */
bool gpuarr_layout_compose(gpuarr_layout *outer, const gpuarr_layout *inner);

#endif
