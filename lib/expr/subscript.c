/* NumPy's indexing, by integers, slices, None, an ellipsis and arrays; and Python's of tuples. */
#include "expr/subscript.h"

#include <gpuarr.h>
#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "expr/convert.h"
#include "ops/canvas.h"
#include "ops/compose.h"

gpuarr_status gpuarr_to_slice(const gpuarr_term *term, int64_t *start, int64_t *stop, int64_t *step)
{
    int64_t *const bounds[] = {start, stop, step};
    for (int i = 0; i < GPUARR_COUNT_OF(bounds); i++) {
        *bounds[i] = GPUARR_NONE;
        if (i >= term->count || term->items[i].kind == GPUARR_TERM_NONE)
            continue;
        const gpuarr_term bound = gpuarr_to_integer(&term->items[i]);
        if (bound.kind == GPUARR_TERM_FAILED)
            return gpuarr_blame("slice");
        if (bound.integer > INT64_MAX || bound.integer < -INT64_MAX)
            *bounds[i] = bound.integer > 0 ? INT64_MAX : -INT64_MAX;
        else
            *bounds[i] = (int64_t)bound.integer;
    }
    return GPUARR_OK;
}

static gpuarr_status to_position(const gpuarr_term *index, int64_t *position)
{
    return gpuarr_to_int64(index, INT64_MAX, position) ? gpuarr_blame("index") : GPUARR_OK;
}

static gpuarr *index_axis(gpuarr *a, int axis, const gpuarr_term *index)
{
    if (index->kind == GPUARR_TERM_SLICE && index->count == 0)
        return a;
    if (index->kind == GPUARR_TERM_SLICE) {
        int64_t start = 0, stop = 0, step = 0;
        return gpuarr_to_slice(index, &start, &stop, &step) == GPUARR_OK
                   ? gpuarr_slice_axis(a, axis, start, stop, step)
                   : NULL;
    }
    int64_t position = 0;
    return to_position(index, &position) == GPUARR_OK
               ? gpuarr_named("index", gpuarr_slice_at(a, axis, position))
               : NULL;
}

static gpuarr *view_of(gpuarr_workspace *work, gpuarr *a, int count, const gpuarr_term *indices)
{
    int named = 0;
    int ellipses = 0;
    for (int i = 0; i < count; i++) {
        ellipses += indices[i].kind == GPUARR_TERM_ELLIPSIS;
        named += indices[i].kind != GPUARR_TERM_ELLIPSIS && indices[i].kind != GPUARR_TERM_NONE;
    }
    const int rank = gpuarr_ndim(a);
    if (ellipses > 1)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "index: there can be only one '...'");
    if (named > rank)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "index: too many indices, %d, for a %d-d array",
                                named, rank);

    /* Going backwards, each axis still has its first number when an error names it. */
    int axis = ellipses ? rank : named;
    for (int i = count - 1; i >= 0; i--) {
        if (indices[i].kind == GPUARR_TERM_ELLIPSIS)
            axis -= rank - named;
        else if (indices[i].kind == GPUARR_TERM_NONE)
            a = gpuarr_named("index", gpuarr_expand_dims(a, axis));
        else
            a = index_axis(a, --axis, &indices[i]);
        if (!a) {
            work->at = indices[i].at ? indices[i].at : work->at;
            break;
        }
    }
    return a;
}

/* Arrays as indices */

gpuarr *gpuarr_to_indices(gpuarr_context *ctx, const gpuarr_term *term)
{
    gpuarr *indices = gpuarr_to_array(ctx, term, GPUARR_DTYPE_INVALID);
    const bool is_empty_list = gpuarr_term_is_sequence(term) && gpuarr_size(indices) == 0;
    return is_empty_list ? gpuarr_astype(indices, GPUARR_I64) : indices;
}

static bool is_array_like(const gpuarr_term *index)
{
    return index->kind == GPUARR_TERM_ARRAY || index->kind == GPUARR_TERM_BOOL ||
           gpuarr_term_is_sequence(index);
}

/* How many axes of the view an array of indices applies to. */
static int span_of(const gpuarr *indices)
{
    return gpuarr_dtype_of(indices) == GPUARR_BOOL ? gpuarr_ndim(indices) : 1;
}

/* Writes the basic subscript, and notes where in it each array's slices start. A 0-d mask applies
 * to a new axis. */
static gpuarr_status take_out_arrays(gpuarr_workspace *work, int count, const gpuarr_term *indices,
                                     gpuarr_two_steps *steps, int *starts)
{
    gpuarr_term *basic = gpuarr_workspace_take(work, count + GPUARR_MAX_INDICES * GPUARR_MAX_DIMS);
    if (!basic)
        return gpuarr_failure();
    int length = 0;
    for (const gpuarr_term *index = indices; index < indices + count; index++) {
        if (!is_array_like(index)) {
            basic[length++] = *index;
            continue;
        }
        const gpuarr *array =
            steps->count < GPUARR_MAX_INDICES
                ? gpuarr_to_indices(work->ctx, index)
                : GPUARR_FAIL_NULL(GPUARR_ERROR_LIMIT, "there can be at most %d arrays of indices",
                                   GPUARR_MAX_INDICES);
        if (array && gpuarr_is_inexact(gpuarr_dtype_of(array)))
            array = GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "expected integers or a mask, not %s",
                                     gpuarr_dtype_name(gpuarr_dtype_of(array)));
        if (!array) {
            work->at = index->at ? index->at : work->at;
            return gpuarr_blame("index");
        }
        starts[steps->count] = length;
        for (int i = 0; i < span_of(array); i++)
            basic[length++] = (gpuarr_term){.kind = GPUARR_TERM_SLICE};
        if (span_of(array) == 0) {
            basic[length++] = (gpuarr_term){.kind = GPUARR_TERM_NONE};
            array = gpuarr_flat(array);
        }
        steps->indices[steps->count++] = array;
    }
    steps->basic = (gpuarr_term){.kind = GPUARR_TERM_TUPLE, .count = length, .items = basic};
    return GPUARR_OK;
}

/* Finds each array's axis in the view, and in the array of `rank` that it is a view of. */
static void number_axes(gpuarr_two_steps *steps, int rank, const int *starts)
{
    const gpuarr_term *basic = steps->basic.items;
    int unnamed = rank;
    for (int i = 0; i < steps->basic.count; i++)
        unnamed -= basic[i].kind != GPUARR_TERM_NONE && basic[i].kind != GPUARR_TERM_ELLIPSIS;
    for (int i = 0, k = 0, axis = 0, name = 0; k < steps->count; i++) {
        if (i == starts[k]) {
            steps->axes[k] = axis;
            steps->names[k++] = name;
        }
        const int width = basic[i].kind == GPUARR_TERM_ELLIPSIS ? unnamed : 1;
        axis += basic[i].kind == GPUARR_TERM_INT ? 0 : width;
        name += basic[i].kind == GPUARR_TERM_NONE ? 0 : width;
    }
}

/* Whether anything stands between two arrays. Beside arrays, integers count as arrays too. */
static bool are_apart(int count, const gpuarr_term *indices)
{
    int groups = 0;
    bool is_inside = false;
    for (int i = 0; i < count; i++) {
        const bool is_array = is_array_like(&indices[i]) || indices[i].kind == GPUARR_TERM_INT;
        groups += is_array && !is_inside;
        is_inside = is_array;
    }
    return groups > 1;
}

static void bring_to_front(gpuarr_two_steps *steps)
{
    uint32_t indexed = 0;
    int placed = 0;
    for (int k = 0; k < steps->count; k++) {
        const int first = steps->axes[k];
        steps->axes[k] = placed;
        for (int axis = first; axis < first + span_of(steps->indices[k]); axis++) {
            indexed |= UINT32_C(1) << axis;
            steps->order[placed++] = axis;
        }
    }
    for (int axis = 0; axis < gpuarr_ndim(steps->view); axis++)
        if (!(indexed >> axis & 1))
            steps->order[placed++] = axis;
    steps->view = gpuarr_transpose_axes(steps->view, placed, steps->order);
}

gpuarr_status gpuarr_split_subscript(gpuarr_workspace *work, gpuarr *a, const gpuarr_term *index,
                                     gpuarr_two_steps *steps)
{
    const bool is_several = index->kind == GPUARR_TERM_TUPLE;
    const int count = is_several ? index->count : 1;
    const gpuarr_term *indices = is_several ? index->items : index;
    steps->count = 0;
    steps->basic = (gpuarr_term){.kind = GPUARR_TERM_TUPLE, .count = count, .items = indices};
    memcpy(steps->order, gpuarr_every_axis, sizeof steps->order);

    bool has_arrays = false;
    for (int i = 0; i < count; i++)
        has_arrays |= is_array_like(&indices[i]);
    int starts[GPUARR_MAX_INDICES] = {0};
    if (has_arrays)
        GPUARR_TRY(take_out_arrays(work, count, indices, steps, starts));
    steps->view = view_of(work, a, steps->basic.count, steps->basic.items);
    if (steps->view && has_arrays) {
        number_axes(steps, gpuarr_ndim(a), starts);
        if (are_apart(count, indices))
            bring_to_front(steps);
    }
    return steps->view ? GPUARR_OK : gpuarr_failure();
}

/* Sequences */

static gpuarr_term slice_sequence(gpuarr_workspace *work, const gpuarr_term *sequence,
                                  const gpuarr_term *index)
{
    int64_t start = 0, stop = 0, step = 0;
    if (gpuarr_to_slice(index, &start, &stop, &step) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    if (step == 0)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "slice: the step is 0");
    gpuarr_region part = {.count = {sequence->count}};
    gpuarr_narrow_region(&part, 0, start, stop, step);
    const int length = (int)part.count[0];
    gpuarr_term *items = gpuarr_workspace_take(work, length);
    if (!items)
        return GPUARR_FAILED_TERM;
    for (int i = 0; i < length; i++)
        items[i] = sequence->items[part.start[0] + i * part.step[0]];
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
    gpuarr_two_steps steps;
    if (!a || gpuarr_split_subscript(work, a, index, &steps) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(
        steps.count > 0 ? gpuarr_read_at(steps.view, gpuarr_second_step(&steps)) : steps.view);
}
