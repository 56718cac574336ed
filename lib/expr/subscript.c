/* NumPy's basic indexing, by integers, slices, None and an ellipsis; and Python's of sequences. */
#include "expr/subscript.h"

#include <gpuarr.h>
#include <inttypes.h>

#include "base/arith.h"
#include "expr/convert.h"

typedef struct slice {
    int64_t start, stop, step; /* each perhaps GPUARR_NONE */
} slice;

static gpuarr_status to_slice(const gpuarr_term *term, slice *s)
{
    int64_t bounds[] = {GPUARR_NONE, GPUARR_NONE, GPUARR_NONE};
    for (int i = 0; i < term->count; i++) {
        if (term->items[i].kind == GPUARR_TERM_NONE)
            continue;
        const gpuarr_term bound = gpuarr_to_integer(&term->items[i]);
        if (bound.kind == GPUARR_TERM_FAILED)
            return gpuarr_blame("slice");
        if (bound.integer > INT64_MAX || bound.integer < -INT64_MAX)
            bounds[i] = bound.integer > 0 ? INT64_MAX : -INT64_MAX;
        else
            bounds[i] = (int64_t)bound.integer;
    }
    *s = (slice){bounds[0], bounds[1], bounds[2]};
    return GPUARR_OK;
}

static gpuarr_status to_position(const gpuarr_term *index, int64_t *position)
{
    if (gpuarr_term_is_sequence(index) ||
        (index->kind == GPUARR_TERM_ARRAY && gpuarr_ndim(index->array) > 0))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE,
                           "index: indexing by %s is not supported; an index is an integer, a "
                           "slice, None or '...'",
                           gpuarr_term_describe(index));
    return gpuarr_to_int64(index, INT64_MAX, position) ? gpuarr_blame("index") : GPUARR_OK;
}

static gpuarr *insert_axis(const gpuarr *a, int axis)
{
    int64_t shape[GPUARR_MAX_DIMS + 1];
    const int rank = gpuarr_ndim(a) + 1;
    for (int i = 0; i < rank; i++)
        shape[i] = i == axis ? 1 : gpuarr_shape(a)[i - (i > axis)];
    return gpuarr_reshape(a, rank, shape);
}

static gpuarr *index_axis(const gpuarr *a, int axis, const gpuarr_term *index)
{
    if (index->kind == GPUARR_TERM_SLICE) {
        slice s;
        return to_slice(index, &s) ? NULL : gpuarr_slice_axis(a, axis, s.start, s.stop, s.step);
    }
    int64_t position = 0;
    return to_position(index, &position) ? NULL : gpuarr_index_axis(a, axis, position);
}

static gpuarr_term index_array(gpuarr_workspace *work, gpuarr *a, int count,
                               const gpuarr_term *indices)
{
    int named = 0;
    int ellipses = 0;
    for (int i = 0; i < count; i++) {
        ellipses += indices[i].kind == GPUARR_TERM_ELLIPSIS;
        named += indices[i].kind != GPUARR_TERM_ELLIPSIS && indices[i].kind != GPUARR_TERM_NONE;
    }
    const int rank = gpuarr_ndim(a);
    if (ellipses > 1)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SHAPE, "index: there can be only one '...'");
    if (named > rank)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SHAPE, "index: too many indices, %d, for a %d-d array",
                                named, rank);

    /* Going backwards, each axis still has its first number when an error names it. */
    int axis = ellipses ? rank : named;
    for (int i = count - 1; i >= 0; i--) {
        if (indices[i].kind == GPUARR_TERM_ELLIPSIS)
            axis -= rank - named;
        else if (indices[i].kind == GPUARR_TERM_NONE)
            a = insert_axis(a, axis);
        else
            a = index_axis(a, --axis, &indices[i]);
        if (!a) {
            work->at = indices[i].at ? indices[i].at : work->at;
            break;
        }
    }
    return gpuarr_array_term(a);
}

static int64_t clip_bound(int64_t bound, int64_t omitted, int count, bool backwards)
{
    if (bound == GPUARR_NONE)
        return omitted;
    return gpuarr_clamp(bound < 0 ? bound + count : bound, -backwards, count - backwards);
}

static gpuarr_term slice_sequence(gpuarr_workspace *work, const gpuarr_term *sequence,
                                  const gpuarr_term *index)
{
    slice s;
    if (to_slice(index, &s) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    if (s.step == 0)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "slice: the step is 0");
    const int count = sequence->count;
    const int64_t step = s.step == GPUARR_NONE ? 1 : s.step;
    const bool back = step < 0;
    const int64_t start = clip_bound(s.start, back ? count - 1 : 0, count, back);
    const int64_t stop = clip_bound(s.stop, back ? -1 : count, count, back);
    const int64_t span = gpuarr_most(back ? start - stop : stop - start, 0);
    const int length = (int)gpuarr_div_up(span, back ? -step : step);

    gpuarr_term *items = gpuarr_workspace_take(work, length);
    if (!items)
        return GPUARR_FAILED_TERM;
    for (int i = 0; i < length; i++)
        items[i] = sequence->items[start + i * step];
    return (gpuarr_term){.kind = sequence->kind, .count = length, .items = items};
}

static gpuarr_term index_sequence(const gpuarr_term *sequence, const gpuarr_term *index)
{
    int64_t position = 0;
    if (to_position(index, &position) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    if (position < -sequence->count || position >= sequence->count)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SHAPE,
                                "index: %" PRId64 " is out of range for %s of length %d", position,
                                gpuarr_term_describe(sequence), sequence->count);
    return sequence->items[position < 0 ? position + sequence->count : position];
}

gpuarr_term gpuarr_subscript(gpuarr_workspace *work, const gpuarr_term *target,
                             const gpuarr_term *index)
{
    /* A list stands for an array, so it takes every index that one does. */
    if (target->kind == GPUARR_TERM_TUPLE)
        return index->kind == GPUARR_TERM_SLICE ? slice_sequence(work, target, index)
                                                : index_sequence(target, index);
    if (target->kind != GPUARR_TERM_ARRAY && target->kind != GPUARR_TERM_LIST)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE, "%s cannot be indexed",
                                gpuarr_term_describe(target));

    gpuarr *a = gpuarr_to_array(work->ctx, target, GPUARR_DTYPE_INVALID);
    if (!a)
        return GPUARR_FAILED_TERM;
    return index->kind == GPUARR_TERM_TUPLE ? index_array(work, a, index->count, index->items)
                                            : index_array(work, a, 1, index);
}
