/* The functions of the language that make arrays to a pattern, and out of other arrays. */
#include <gpuarr.h>
#include <stdlib.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"
#include "expr/functions/regions.h"

enum {
    MOST_GRIDS = 6
};

static gpuarr_term linspace(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_linspace(call->work->ctx, gpuarr_term_real(&args[0].term),
                                             gpuarr_term_real(&args[1].term), args[2].integer,
                                             args[3].truth, gpuarr_dtype_or(&args[4], GPUARR_F64)));
}

static gpuarr_term meshgrid(const gpuarr_call *call)
{
    const int order =
        gpuarr_choose(call, MOST_GRIDS, "indexing", (const char *const[]){"xy", "ij", NULL});
    if (order < 0)
        return GPUARR_FAILED_TERM;
    const bool is_xy = order == 0;
    const gpuarr *arrays[MOST_GRIDS];
    int count = 0;
    for (int i = 0; i < MOST_GRIDS; i++)
        if (!call->args[i].none)
            arrays[count++] = call->args[i].array;
    gpuarr *grids[MOST_GRIDS];
    const bool is_sparse = call->args[MOST_GRIDS + 1].truth;
    if (!is_sparse && gpuarr_meshgrid(count, arrays, is_xy, grids) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    for (int i = 0; is_sparse && i < count; i++) {
        int64_t line[MOST_GRIDS] = {1, 1, 1, 1, 1, 1};
        line[is_xy && count > 1 && i < 2 ? 1 - i : i] = gpuarr_size(arrays[i]);
        grids[i] = gpuarr_reshape(arrays[i], count, line);
    }
    return gpuarr_arrays_term(call->work, count, grids);
}

/* Diagonals */

static gpuarr_term eye(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_eye(call->work->ctx, args[0].integer,
                                        args[args[1].none ? 0 : 1].integer, args[2].integer,
                                        gpuarr_dtype_or(&args[3], GPUARR_F64)));
}

static gpuarr_term identity(const gpuarr_call *call)
{
    const int64_t n = call->args[0].integer;
    gpuarr *result =
        gpuarr_eye(call->work->ctx, n, n, 0, gpuarr_dtype_or(&call->args[1], GPUARR_F64));
    return gpuarr_array_term(gpuarr_named("identity", result));
}

static gpuarr_term diag(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_diag(call->args[0].array, call->args[1].integer));
}

static gpuarr_term tril(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_tril(call->args[0].array, call->args[1].integer));
}

static gpuarr_term triu(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_triu(call->args[0].array, call->args[1].integer));
}

static gpuarr_term trace(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_trace(args[0].array, args[1].integer, gpuarr_one_axis(&args[2]),
                                          gpuarr_one_axis(&args[3])));
}

/* Repeats and differences */

static gpuarr_term tile(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_tile(args[0].array, args[1].count, args[1].shape));
}

static gpuarr_term repeat(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const gpuarr *a = args[0].array;
    const int axis = gpuarr_one_axis(&args[2]);
    if (args[2].none || gpuarr_ndim(a) == 0)
        a = gpuarr_flat(a);
    const gpuarr_term *repeats = &args[1].term;
    if (repeats->kind == GPUARR_TERM_INT && gpuarr_fits_int64(repeats->integer))
        return gpuarr_array_term(gpuarr_repeat(a, (int64_t)repeats->integer, axis));
    const gpuarr *counts = gpuarr_to_array(call->work->ctx, repeats, GPUARR_DTYPE_INVALID);
    return gpuarr_array_term(gpuarr_named("repeat", gpuarr_repeat_by(a, counts, axis)));
}

/* What diff joins to an end of `a`. A number stands for a whole slice. */
static const gpuarr *end_piece(const gpuarr *a, int axis, const gpuarr *given)
{
    int64_t shape[GPUARR_MAX_DIMS];
    if (gpuarr_ndim(given) > 0)
        return given;
    for (int i = 0; i < gpuarr_ndim(a); i++)
        shape[i] = i == axis || i - gpuarr_ndim(a) == axis ? 1 : gpuarr_shape(a)[i];
    return gpuarr_broadcast_to(given, gpuarr_ndim(a), shape);
}

static gpuarr_term diff(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const gpuarr *a = args[0].array;
    const int axis = gpuarr_one_axis(&args[2]);
    const gpuarr *pieces[3];
    int count = 0;
    if (!args[3].none)
        pieces[count++] = end_piece(a, axis, args[3].array);
    pieces[count++] = a;
    if (!args[4].none)
        pieces[count++] = end_piece(a, axis, args[4].array);
    if (count > 1 && args[1].integer > 0)
        a = gpuarr_named("diff", gpuarr_concatenate(count, pieces, axis));
    return gpuarr_array_term(gpuarr_diff(a, args[1].integer, axis));
}

/* Joining */

typedef struct array_list {
    int count;
    const gpuarr **items; /* which the caller frees. NULL after a failure */
    const gpuarr *rows; /* an array whose first row is the one item, and stands for all; or NULL */
} array_list;

static const gpuarr *as_asked(const gpuarr *a, gpuarr_dtype dtype)
{
    return dtype == GPUARR_DTYPE_INVALID ? a : gpuarr_as(a, dtype);
}

/* The first argument: a sequence, or an array that stands for those along its first axis. */
static array_list list_of(const gpuarr_call *call, gpuarr_dtype dtype, bool flattened)
{
    const gpuarr_term *term = &call->args[0].term;
    const bool is_array = term->kind == GPUARR_TERM_ARRAY && gpuarr_ndim(term->array) > 0;
    if (!is_array && !gpuarr_term_is_sequence(term)) {
        gpuarr_set_error(GPUARR_ERROR_TYPE, "expected a list or a tuple of arrays, not %s",
                         gpuarr_term_describe(term));
        return (array_list){0};
    }
    const gpuarr *rows = is_array ? as_asked(term->array, dtype) : NULL;
    const int count = is_array ? gpuarr_shape(term->array)[0] > 0 : term->count;
    const gpuarr **items = gpuarr_calloc((size_t)count + 1, sizeof(const gpuarr *));
    for (int i = 0; items && i < count; i++) {
        const gpuarr *item =
            is_array
                ? gpuarr_slice_at(rows, 0, 0)
                : as_asked(gpuarr_to_array(call->work->ctx, &term->items[i], GPUARR_DTYPE_INVALID),
                           dtype);
        items[i] = flattened ? gpuarr_flat(item) : item;
        if (!items[i]) {
            free(items);
            items = NULL;
        }
    }
    return (array_list){count, items, rows};
}

/* `first` is what the join makes of the first row. The others follow it along `axis`. */
static gpuarr *join_rows(const gpuarr *rows, const gpuarr *first, int axis)
{
    const int rank = gpuarr_ndim(first);
    axis += axis < 0 ? rank : 0;
    int64_t shape[GPUARR_MAX_DIMS], apart[] = {gpuarr_shape(rows)[0], 1, 1};
    for (int i = 0; i < rank; i++) {
        const int64_t extent = gpuarr_shape(first)[i];
        shape[i] = i == axis ? apart[0] * extent : extent;
        apart[i < axis ? 1 : 2] *= extent;
    }
    return gpuarr_reshape(gpuarr_swapaxes(gpuarr_reshape(rows, 3, apart), 0, 1), rank, shape);
}

static gpuarr_term finish_join(const gpuarr_call *call, array_list list, gpuarr *result, int axis)
{
    free(list.items);
    if (result && list.rows)
        result = join_rows(list.rows, result, axis);
    return gpuarr_array_term(gpuarr_named(call->function->name, result));
}

static gpuarr_term concatenate(const gpuarr_call *call)
{
    const array_list list = list_of(call, call->args[2].dtype, call->args[1].none);
    const int axis = gpuarr_one_axis(&call->args[1]);
    return finish_join(call, list,
                       list.items ? gpuarr_concatenate(list.count, list.items, axis) : NULL, axis);
}

static gpuarr_term stack(const gpuarr_call *call)
{
    const array_list list = list_of(call, call->args[2].dtype, false);
    const int axis = gpuarr_one_axis(&call->args[1]);
    return finish_join(call, list, list.items ? gpuarr_stack(list.count, list.items, axis) : NULL,
                       axis);
}

static gpuarr_term hstack(const gpuarr_call *call)
{
    const array_list list = list_of(call, call->args[1].dtype, false);
    gpuarr *result = list.items ? gpuarr_hstack(list.count, list.items) : NULL;
    return finish_join(call, list, result, gpuarr_ndim(result) > 1);
}

static gpuarr_term vstack(const gpuarr_call *call)
{
    const array_list list = list_of(call, call->args[1].dtype, false);
    return finish_join(call, list, list.items ? gpuarr_vstack(list.count, list.items) : NULL, 0);
}

/* The shifts and the axes broadcast together. */
static gpuarr_term roll(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_call_argument *shift = &call->args[1];
    const gpuarr_call_argument *axis =
        call->args[2].none ? &(gpuarr_call_argument){.count = 1} : &call->args[2];
    if (shift->count != axis->count && shift->count != 1 && axis->count != 1)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "roll: there are %d shifts for %d axes",
                                shift->count, axis->count);
    const int count = shift->count == 1 ? axis->count : shift->count;
    int axes[GPUARR_MAX_DIMS];
    int64_t shifts[GPUARR_MAX_DIMS];
    for (int i = 0; i < count; i++) {
        axes[i] = axis->axes[axis->count == 1 ? 0 : i];
        shifts[i] = shift->shape[shift->count == 1 ? 0 : i];
    }
    const gpuarr *rolled =
        gpuarr_roll_axes(gpuarr_flat_if_none(a, &call->args[2]), count, axes, shifts);
    return gpuarr_array_term(gpuarr_reshape(rolled, gpuarr_ndim(a), gpuarr_shape(a)));
}

const gpuarr_function gpuarr_arrange_functions[] = {
    {"linspace",
     "start: number, stop: number, num: int = 50, endpoint: bool = True, *, dtype: dtype = None",
     linspace,
     {0}},
    {"meshgrid",
     "x1, x2 = None, x3 = None, x4 = None, x5 = None, x6 = None, *, indexing: any = 'xy', "
     "sparse: bool = False",
     meshgrid,
     {0}},

    {"eye", "N: int, M: int = None, k: int = 0, dtype: dtype = None", eye, {0}},
    {"identity", "n: int, dtype: dtype = None", identity, {0}},
    {"diag", "v, k: int = 0", diag, {0}},
    {"tril", "m, k: int = 0", tril, {0}},
    {"triu", "m, k: int = 0", triu, {0}},
    {"trace", "a, offset: int = 0, axis1: int = 0, axis2: int = 1", trace, {0}},

    {"tile", "A, reps: shape", tile, {0}},
    {"repeat", "a, repeats: any, axis: int = None", repeat, {0}},
    {"diff", "a, n: int = 1, axis: int = -1, prepend = None, append = None", diff, {0}},
    {"outer", "a, b", gpuarr_apply_binary, .operation.binary = gpuarr_outer},

    {"concatenate", "arrays: any, axis: int | None = 0, *, dtype: dtype = None", concatenate, {0}},
    {"concat", "arrays: any, axis: int | None = 0, *, dtype: dtype = None", concatenate, {0}},
    {"stack", "arrays: any, axis: int = 0, *, dtype: dtype = None", stack, {0}},
    {"hstack", "tup: any, *, dtype: dtype = None", hstack, {0}},
    {"vstack", "tup: any, *, dtype: dtype = None", vstack, {0}},
    {"roll", "a, shift: shape, axis: axes = None", roll, {0}},

    {"pad",
     "array, pad_width: any, mode: any = 'constant', *, constant_values: any = None",
     gpuarr_apply_pad,
     {0}},
    {"slice", "start: any, stop: any = ..., step: any = None", gpuarr_apply_slice, {0}},
    {"set_slice", "a, index: any, value: any", gpuarr_apply_set_slice, {0}},
    {0},
};
