/* Padding and slice assignment, with their arguments as NumPy takes them. */
#include "expr/functions/regions.h"

#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"
#include "expr/subscript.h"

/* Padding */

/* One item for everything, or a pair for the two sides, or either for each axis: as a matrix with a
 * row for each axis. */
static const gpuarr *for_each_side(const gpuarr *a, const gpuarr *given)
{
    return gpuarr_broadcast_to(given, 2, (const int64_t[]){gpuarr_ndim(a), 2});
}

static gpuarr_status read_widths(const gpuarr_call *call, int64_t widths[2][GPUARR_MAX_DIMS])
{
    const gpuarr *a = call->args[0].array;
    const gpuarr *given =
        gpuarr_to_array(call->work->ctx, &call->args[1].term, GPUARR_DTYPE_INVALID);
    if (!for_each_side(a, given))
        return gpuarr_failure();
    if (gpuarr_dtype_of(given) == GPUARR_BOOL || gpuarr_is_inexact(gpuarr_dtype_of(given)))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "expected widths that are integers, not %s",
                           gpuarr_dtype_name(gpuarr_dtype_of(given)));
    /* They are spread here, since that is not worth a kernel. */
    int64_t numbers[2 * GPUARR_MAX_DIMS] = {0};
    if (call->args[1].term.kind == GPUARR_TERM_INT)
        numbers[0] = (int64_t)call->args[1].term.integer;
    else
        GPUARR_TRY(gpuarr_to_host(gpuarr_as(given, GPUARR_I64), numbers, sizeof numbers));
    const int64_t columns =
        gpuarr_ndim(given) > 0 ? gpuarr_shape(given)[gpuarr_ndim(given) - 1] : 1;
    const int64_t row_stride = gpuarr_size(given) > columns ? columns : 0;
    for (int axis = 0; axis < gpuarr_ndim(a); axis++)
        for (int side = 0; side < 2; side++)
            widths[side][axis] = numbers[axis * row_stride + (columns > 1 ? side : 0)];
    return GPUARR_OK;
}

/* Side by side, so that the later axes have the corners. */
static gpuarr *pad_with_several(gpuarr *a, int64_t widths[2][GPUARR_MAX_DIMS], const gpuarr *values)
{
    values = for_each_side(a, values);
    for (int axis = 0; values && axis < gpuarr_ndim(a); axis++) {
        for (int side = 0; side < 2; side++) {
            int64_t only[2][GPUARR_MAX_DIMS] = {{0}};
            only[side][axis] = widths[side][axis];
            a = gpuarr_pad_constant(a, axis + 1, only[0], only[1],
                                    gpuarr_slice_at(gpuarr_slice_at(values, 0, axis), 0, side));
        }
    }
    return values ? a : NULL;
}

static gpuarr *pad(const gpuarr_call *call)
{
    static const char *const modes[] = {"constant", "edge", "reflect", "symmetric", "wrap", NULL};
    const gpuarr_call_argument *args = call->args;
    gpuarr *a = args[0].array;
    const int mode = gpuarr_choose(call, 2, "mode", modes);
    int64_t widths[2][GPUARR_MAX_DIMS] = {{0}};
    if (mode < 0 || read_widths(call, widths) != GPUARR_OK)
        return NULL;
    if (args[3].none)
        return gpuarr_pad(a, gpuarr_ndim(a), widths[0], widths[1], (gpuarr_pad_mode)mode);
    if (mode != GPUARR_PAD_CONSTANT)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "only mode 'constant' takes constant_values");
    const gpuarr *values = gpuarr_to_elements_of(call->work->ctx, &args[3].term, a);
    return gpuarr_size(values) == 1
               ? gpuarr_pad_constant(a, gpuarr_ndim(a), widths[0], widths[1], values)
               : pad_with_several(a, widths, values);
}

gpuarr_term gpuarr_apply_pad(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_named("pad", pad(call)));
}

/* Slice assignment */

/* Python's: one argument is the stop. */
gpuarr_term gpuarr_apply_slice(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const gpuarr_term none = {.kind = GPUARR_TERM_NONE};
    const bool is_alone = args[1].term.kind == GPUARR_TERM_ELLIPSIS;
    const gpuarr_term bounds[] = {is_alone ? none : args[0].term, args[is_alone ? 0 : 1].term,
                                  args[2].none ? none : args[2].term};
    return gpuarr_items_term(call->work, GPUARR_TERM_SLICE, 3, bounds);
}

typedef struct slices {
    int64_t start[GPUARR_MAX_DIMS], stop[GPUARR_MAX_DIMS], step[GPUARR_MAX_DIMS];
} slices;

static gpuarr_status read_index(const gpuarr *a, const gpuarr_term *index, int axis, slices *s)
{
    if (index->kind == GPUARR_TERM_SLICE)
        return gpuarr_to_slice(index, &s->start[axis], &s->stop[axis], &s->step[axis]);
    int64_t position = 0;
    GPUARR_TRY(gpuarr_to_int64(index, INT64_MAX, &position));
    gpuarr *in_range = gpuarr_slice_at(a, axis, position);
    if (!in_range)
        return gpuarr_failure();
    gpuarr_free(in_range);
    s->start[axis] = position;
    s->stop[axis] = position == -1 ? GPUARR_NONE : position + 1;
    return GPUARR_OK;
}

static bool names_axis(const gpuarr_term *index)
{
    return index->kind != GPUARR_TERM_NONE && index->kind != GPUARR_TERM_ELLIPSIS;
}

/* The indices have served as a subscript, so they fit the rank but for any 0-d masks. Those name no
 * axis, and are refused when they are reached. */
static gpuarr_status read_indices(const gpuarr *a, int count, const gpuarr_term *indices, slices *s)
{
    const int rank = gpuarr_ndim(a);
    for (int axis = 0; axis < rank; axis++)
        s->start[axis] = s->stop[axis] = s->step[axis] = GPUARR_NONE;
    int unnamed = rank;
    for (int i = 0; i < count; i++)
        unnamed -= names_axis(&indices[i]);
    for (int i = 0, axis = 0; i < count; i++) {
        if (names_axis(&indices[i]))
            GPUARR_TRY(read_index(a, &indices[i], axis++, s));
        else if (indices[i].kind == GPUARR_TERM_ELLIPSIS)
            axis += (int)gpuarr_most(unnamed, 0);
    }
    return GPUARR_OK;
}

static gpuarr *set_slice(const gpuarr_call *call)
{
    gpuarr *a = call->args[0].array;
    const gpuarr_term *index = &call->args[1].term;
    const bool is_several = index->kind == GPUARR_TERM_TUPLE;
    const int rank = gpuarr_ndim(a);
    const gpuarr_term whole = gpuarr_array_term(a);
    const gpuarr_term part = gpuarr_subscript(call->work, &whole, index);
    slices s;
    if (part.kind == GPUARR_TERM_FAILED ||
        read_indices(a, is_several ? index->count : 1, is_several ? index->items : index, &s) !=
            GPUARR_OK)
        return NULL;

    /* The value is broadcast to a[index], and then gets back the axes that integers took away. */
    const gpuarr *value = gpuarr_to_elements_of(call->work->ctx, &call->args[2].term, a);
    while (gpuarr_ndim(value) > gpuarr_ndim(part.array) && gpuarr_shape(value)[0] == 1)
        value = gpuarr_slice_at(value, 0, 0);
    value = gpuarr_broadcast_to(value, gpuarr_ndim(part.array), gpuarr_shape(part.array));
    gpuarr *region = gpuarr_slice(a, rank, s.start, s.stop, s.step);
    value = region ? gpuarr_reshape(value, rank, gpuarr_shape(region)) : NULL;
    gpuarr_free(region);
    if (part.array != a)
        gpuarr_free(part.array);
    gpuarr *result = value ? gpuarr_another("set_slice", a) : NULL;
    return gpuarr_set_slice(result, rank, s.start, s.stop, s.step, value) == GPUARR_OK ? result
                                                                                       : NULL;
}

gpuarr_term gpuarr_apply_set_slice(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_named("set_slice", set_slice(call)));
}
