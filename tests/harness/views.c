/* Views, which the reference makes by copying, and arrays in each kind of layout. */
#include "harness.h"

#include <string.h>

void extents_unravel(const extents *shape, int64_t index, int64_t *at)
{
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        at[axis] = index % shape->of[axis];
        index /= shape->of[axis];
    }
}

bool extents_broadcast(extents *shape, const extents *other)
{
    extents both = shape->rank > other->rank ? *shape : *other;
    const extents *fewer = shape->rank > other->rank ? other : shape;
    for (int axis = 0; axis < fewer->rank; axis++) {
        int64_t *extent = &both.of[both.rank - fewer->rank + axis];
        if (*extent == 1)
            *extent = fewer->of[axis];
        else if (fewer->of[axis] != 1 && fewer->of[axis] != *extent)
            return false;
    }
    *shape = both;
    return true;
}

static int64_t place_of(const twin *self, const int64_t *at)
{
    int64_t index = 0;
    for (int axis = 0; axis < self->shape.rank; axis++)
        index = index * self->shape.of[axis] + at[axis] % self->shape.of[axis];
    return index;
}

int64_t twin_place(const twin *self, const extents *shape, int64_t index)
{
    if (self->size == 1)
        return 0;
    if (memcmp(self->shape.of, shape->of, (size_t)shape->rank * sizeof *shape->of) == 0)
        return index;
    int64_t at[GPUARR_MAX_DIMS] = {0};
    extents_unravel(shape, index, at);
    return place_of(self, at + shape->rank - self->shape.rank);
}

number twin_at(const twin *self, const extents *shape, int64_t index)
{
    return self->values[twin_place(self, shape, index)];
}

static twin *like(const twin *source, const extents *shape)
{
    return twin_new(source->rig, source->dtype, shape->rank, shape->of);
}

const twin *twin_reshape(const twin *source, int rank, const int64_t *shape)
{
    twin *view = twin_new(source->rig, source->dtype, rank, shape);
    for (int64_t i = 0; i < view->size; i++)
        twin_copy(view, i, source, i);
    return twin_bind(view, gpuarr_reshape(source->array, rank, shape), "reshape(%s)", source->text);
}

static twin *permuted(const twin *source, const int *axes)
{
    extents shape = source->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.of[axis] = source->shape.of[axes[axis]];
    twin *view = like(source, &shape);
    int64_t at[GPUARR_MAX_DIMS] = {0};
    int64_t from[GPUARR_MAX_DIMS] = {0};
    for (int64_t i = 0; i < view->size; i++) {
        extents_unravel(&shape, i, at);
        for (int axis = 0; axis < shape.rank; axis++)
            from[axes[axis]] = at[axis];
        twin_copy(view, i, source, place_of(source, from));
    }
    return view;
}

const twin *twin_permute(const twin *source, const int *axes)
{
    gpuarr *array = gpuarr_transpose_axes(source->array, source->shape.rank, axes);
    return twin_bind(permuted(source, axes), array, "permute(%s)", source->text);
}

const twin *twin_transpose(const twin *source)
{
    int axes[GPUARR_MAX_DIMS] = {0};
    for (int axis = 0; axis < source->shape.rank; axis++)
        axes[axis] = source->shape.rank - 1 - axis;
    return twin_bind(permuted(source, axes), gpuarr_transpose(source->array), "%s.T", source->text);
}

/* The elements at `count` evenly spaced indices of an axis. */
static twin *picked(const twin *source, int axis, int64_t first, int64_t step, int64_t count)
{
    extents shape = source->shape;
    shape.of[axis] = count;
    twin *view = like(source, &shape);
    int64_t at[GPUARR_MAX_DIMS] = {0};
    for (int64_t i = 0; i < view->size; i++) {
        extents_unravel(&shape, i, at);
        at[axis] = first + at[axis] * step;
        twin_copy(view, i, source, place_of(source, at));
    }
    return view;
}

/* Python's rule: a bound counts from the end if negative, and stays within `low` and `high`. */
static int64_t bound(int64_t given, int64_t omitted, int64_t extent, int64_t low, int64_t high)
{
    if (given == GPUARR_NONE)
        return omitted;
    const int64_t index = given < 0 ? given + extent : given;
    return index < low ? low : index > high ? high : index;
}

const twin *twin_slice(const twin *source, int axis, int64_t start, int64_t stop, int64_t step)
{
    const int64_t extent = source->shape.of[axis];
    const int64_t stride = step == GPUARR_NONE ? 1 : step;
    const int64_t low = stride > 0 ? 0 : -1;
    const int64_t high = extent + low;
    const int64_t first = bound(start, stride > 0 ? low : high, extent, low, high);
    const int64_t end = bound(stop, stride > 0 ? high : low, extent, low, high);
    int64_t count = 0;
    for (whole index = first; stride > 0 ? index < end : index > end; index += stride)
        count++;
    return twin_bind(picked(source, axis, first, stride, count),
                     gpuarr_slice_axis(source->array, axis, start, stop, step),
                     "%s[axis %d: %lld from %lld by %lld]", source->text, axis, (long long)count,
                     (long long)first, (long long)stride);
}

const twin *twin_index(const twin *source, int axis, int64_t index)
{
    twin *view = picked(source, axis, index < 0 ? index + source->shape.of[axis] : index, 1, 1);
    view->shape.rank--;
    for (int later = axis; later < view->shape.rank; later++)
        view->shape.of[later] = view->shape.of[later + 1];
    view->shape.of[view->shape.rank] = 0;
    return twin_bind(view, gpuarr_slice_at(source->array, axis, index), "%s[axis %d: %lld]",
                     source->text, axis, (long long)index);
}

const twin *twin_broadcast(const twin *source, const extents *shape)
{
    twin *view = like(source, shape);
    for (int64_t i = 0; i < view->size; i++)
        twin_copy(view, i, source, twin_place(source, shape, i));
    return twin_bind(view, gpuarr_broadcast_to(source->array, shape->rank, shape->of),
                     "broadcast(%s)", source->text);
}

/* The shape of the dense array of which a layout is a view. */
static extents storage_for(layout how, const extents *shape)
{
    const int last = shape->rank - 1;
    extents stored = *shape;
    int64_t size = 1;
    for (int axis = 0; axis <= last; axis++) {
        size *= shape->of[axis];
        if (how == LAYOUT_TRANSPOSED)
            stored.of[axis] = shape->of[last - axis];
        if (how == LAYOUT_COLUMN && axis > 0)
            stored.of[axis] = 1;
    }
    if (how == LAYOUT_PADDED)
        stored.of[last] += 5;
    if (how == LAYOUT_STEPPED)
        stored.of[last] *= 3;
    if (how == LAYOUT_OFFSET || how == LAYOUT_ROW)
        return (extents){1, {how == LAYOUT_ROW ? shape->of[last] : size + 1}};
    return how == LAYOUT_ELEMENT ? (extents){0} : stored;
}

const twin *twin_laid_out(test_rig *rig, gpuarr_dtype dtype, number_mix mix, layout how,
                          const extents *shape)
{
    const int last = shape->rank - 1;
    const extents stored = storage_for(how, shape);
    const twin *array = twin_random(rig, dtype, mix, stored.rank, stored.of);
    switch (how) {
    case LAYOUT_DENSE:
        return array;
    case LAYOUT_OFFSET:
        return twin_reshape(twin_slice(array, 0, 1, GPUARR_NONE, 1), shape->rank, shape->of);
    case LAYOUT_PADDED:
        return twin_slice(array, last, 2, -3, 1);
    case LAYOUT_STEPPED:
        return twin_slice(array, last, 1, GPUARR_NONE, 3);
    case LAYOUT_REVERSED:
        for (int axis = 0; axis <= last; axis++)
            array = twin_slice(array, axis, GPUARR_NONE, GPUARR_NONE, -1);
        return array;
    case LAYOUT_TRANSPOSED:
        return twin_transpose(array);
    default:
        return twin_broadcast(array, shape);
    }
}
