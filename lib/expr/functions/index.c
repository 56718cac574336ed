/* The functions of the language that index or count. Those that write in NumPy return the new array
 * here. */
#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/axes.h"
#include "expr/functions/regions.h"
#include "expr/lex.h"
#include "expr/subscript.h"

static const gpuarr *indices_of(const gpuarr_call *call, int argument)
{
    return gpuarr_named(call->function->name,
                        gpuarr_to_indices(call->work->ctx, &call->args[argument].term));
}

/* The indices of take and put, which `mode` may bring into the range of `extent`. */
static const gpuarr *indices_within(const gpuarr_call *call, int64_t extent)
{
    const gpuarr *indices = indices_of(call, 1);
    const gpuarr_argument *given = &call->args[3];
    const gpuarr_token mode = given->none                              ? gpuarr_token_of("raise")
                              : given->term.kind == GPUARR_TERM_STRING ? given->term.string
                                                                       : gpuarr_token_of(NULL);
    const bool wraps = gpuarr_spells(mode, "wrap"), clips = gpuarr_spells(mode, "clip");
    if (!wraps && !clips && !gpuarr_spells(mode, "raise"))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "%s: mode: expected 'raise', 'wrap' or 'clip'",
                                call->function->name);
    if (!indices || !(wraps || clips) || gpuarr_is_inexact(gpuarr_dtype_of(indices)))
        return indices;
    indices = gpuarr_as(indices, GPUARR_I64);
    return wraps ? gpuarr_remainder(indices, gpuarr_scalar_int(extent))
                 : gpuarr_clip(indices, gpuarr_scalar_int(0), gpuarr_scalar_int(extent - 1));
}

static gpuarr_term take(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    if (call->args[2].none)
        return gpuarr_array_term(gpuarr_take(a, indices_within(call, gpuarr_size(a))));
    int axis = gpuarr_one_axis(&call->args[2]);
    a = gpuarr_ndim(a) > 0 ? a : gpuarr_flat(a);
    if (!a || gpuarr_check_axis("take", a->node, &axis) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(
        gpuarr_take_axis(a, indices_within(call, gpuarr_shape(a)[axis]), axis));
}

/* An axis for which None, which is not the default, means the array flattened. */
static gpuarr *along(const gpuarr_call *call, gpuarr *a, int argument, int *axis)
{
    const gpuarr_term *term = &call->args[argument].term;
    int64_t given = 0;
    if (term->kind != GPUARR_TERM_NONE && gpuarr_to_int64(term, INT_MAX, &given) != GPUARR_OK)
        return GPUARR_FAIL_NULL(gpuarr_failure(), "%s: axis: %s", call->function->name,
                                gpuarr_last_error());
    *axis = (int)given;
    return term->kind == GPUARR_TERM_NONE ? gpuarr_flat(a) : a;
}

static gpuarr_term take_along_axis(const gpuarr_call *call)
{
    int axis = 0;
    const gpuarr *a = along(call, call->args[0].array, 2, &axis);
    return gpuarr_array_term(a ? gpuarr_take_along_axis(a, indices_of(call, 1), axis) : NULL);
}

/* Writes */

/* A handle of the expression's own, since the argument's may be the caller's. */
static gpuarr *writable(const gpuarr_call *call, const gpuarr *a)
{
    return a ? gpuarr_result(call->function->name, gpuarr_node_retain(a->node)) : NULL;
}

/* Numbers that are put must fit the array's type. Those that are added keep their kind. */
static const gpuarr *values_of(const gpuarr_call *call, gpuarr_indexing_kind kind)
{
    const gpuarr_term *term = &call->args[2].term;
    gpuarr_context *ctx = call->work->ctx;
    return gpuarr_named(call->function->name,
                        term->kind == GPUARR_TERM_ARRAY || kind == GPUARR_INDEXING_ADD
                            ? gpuarr_to_operand(ctx, term)
                            : gpuarr_to_array(ctx, term, gpuarr_dtype_of(call->args[0].array)));
}

static gpuarr_term put(const gpuarr_call *call)
{
    gpuarr *a = writable(call, call->args[0].array);
    const gpuarr_status status =
        gpuarr_put(a, indices_within(call, gpuarr_size(a)), values_of(call, GPUARR_INDEXING_PUT));
    return gpuarr_array_term(status == GPUARR_OK ? a : NULL);
}

static gpuarr_term write_along(const gpuarr_call *call, gpuarr_indexing_kind kind)
{
    int axis = 0;
    gpuarr *given = call->args[0].array;
    gpuarr *a = writable(call, along(call, given, 3, &axis));
    if (!a || (kind == GPUARR_INDEXING_PUT ? gpuarr_put_along_axis : gpuarr_add_along_axis)(
                  a, indices_of(call, 1), values_of(call, kind), axis) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(gpuarr_reshape(a, gpuarr_ndim(given), gpuarr_shape(given)));
}

static gpuarr_term put_along_axis(const gpuarr_call *call)
{
    return write_along(call, GPUARR_INDEXING_PUT);
}

static gpuarr_term add_along_axis(const gpuarr_call *call)
{
    return write_along(call, GPUARR_INDEXING_ADD);
}

/* Writes to the view that the subscript's first step gives. */
static gpuarr *write_view(const gpuarr_call *call, gpuarr_indexing_kind kind,
                          const gpuarr_two_steps *steps)
{
    const char *name = call->function->name;
    const gpuarr *values = values_of(call, kind);
    gpuarr *view = writable(call, steps->view);
    if (steps->count > 0)
        return gpuarr_write_at(name, kind, view, gpuarr_second_step(steps), values) ? NULL : view;
    const gpuarr *all = gpuarr_scalar_bool(true);
    const gpuarr_subscripts by = {1, gpuarr_every_axis, &all, NULL};
    return gpuarr_write_at(name, kind, view, by, values) ? NULL : view;
}

static gpuarr_term write_at(const gpuarr_call *call, gpuarr_indexing_kind kind)
{
    gpuarr *a = call->args[0].array;
    gpuarr_two_steps steps;
    if (gpuarr_split_subscript(call->work, a, &call->args[1].term, &steps) != GPUARR_OK)
        return gpuarr_array_term(gpuarr_named(call->function->name, NULL));
    gpuarr *view = write_view(call, kind, &steps);
    if (!view || steps.view == a)
        return gpuarr_array_term(view);

    gpuarr_call back = *call;
    back.args[1].term = steps.basic;
    back.args[2].term = gpuarr_array_term(
        gpuarr_moveaxis_axes(view, gpuarr_ndim(view), gpuarr_every_axis, steps.order));
    return back.args[2].term.kind == GPUARR_TERM_FAILED ? GPUARR_FAILED_TERM
                                                        : gpuarr_apply_set_slice(&back);
}

static gpuarr_term set_index(const gpuarr_call *call)
{
    return write_at(call, GPUARR_INDEXING_PUT);
}

static gpuarr_term add_at(const gpuarr_call *call)
{
    return write_at(call, GPUARR_INDEXING_ADD);
}

/* Bins */

static gpuarr_term bincount(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    const gpuarr *a = indices_of(call, 0);
    return gpuarr_array_term(args[1].none
                                 ? gpuarr_bincount(a, args[2].integer)
                                 : gpuarr_bincount_weighted(a, args[1].array, args[2].integer));
}

static gpuarr_status read_range(const gpuarr_term *range, double *ends)
{
    const bool is_array = range->kind == GPUARR_TERM_ARRAY && gpuarr_ndim(range->array) == 1 &&
                          gpuarr_size(range->array) == 2;
    if (!is_array && !(gpuarr_term_is_sequence(range) && range->count == 2))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "expected a range of two numbers, not %s",
                           gpuarr_term_describe(range));
    for (int i = 0; i < 2; i++) {
        const gpuarr_term end = is_array ? gpuarr_item_of(gpuarr_slice_at(range->array, 0, i))
                                         : gpuarr_to_number(&range->items[i]);
        if (end.kind == GPUARR_TERM_FAILED)
            return gpuarr_failure();
        ends[i] = gpuarr_term_real(&end);
    }
    return GPUARR_OK;
}

static gpuarr *edges_of(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_term *bins = &call->args[1].term;
    const gpuarr_argument *range = &call->args[2];
    if (gpuarr_term_is_sequence(bins) ||
        (bins->kind == GPUARR_TERM_ARRAY && gpuarr_ndim(bins->array) > 0))
        return gpuarr_to_array(call->work->ctx, bins, GPUARR_DTYPE_INVALID);
    int64_t count = 0;
    double ends[2] = {0};
    if (gpuarr_to_int64(bins, INT64_MAX, &count) ||
        (!range->none && read_range(&range->term, ends)))
        return NULL;
    return range->none ? gpuarr_histogram_bin_edges(a, count)
                       : gpuarr_histogram_bin_edges_between(a, count, ends[0], ends[1]);
}

static gpuarr_term histogram_bin_edges(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_named("histogram_bin_edges", edges_of(call)));
}

static gpuarr_term histogram(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_argument *density = &call->args[3], *weights = &call->args[4];
    gpuarr *edges = edges_of(call);
    gpuarr *counts = weights->none ? gpuarr_histogram(a, edges)
                                   : gpuarr_histogram_weighted(a, edges, weights->array);
    if (!density->none && density->truth) {
        const gpuarr *widths = gpuarr_astype(gpuarr_diff(edges, 1, 0), GPUARR_F64);
        counts = gpuarr_div(gpuarr_div(counts, widths), gpuarr_sum(counts));
    }
    const gpuarr_term pair[] = {gpuarr_array_term(gpuarr_named("histogram", counts)),
                                gpuarr_array_term(edges)};
    return gpuarr_items_term(call->work, GPUARR_TERM_TUPLE, 2, pair);
}

const gpuarr_function gpuarr_index_functions[] = {
    {"take", "a, indices: any, axis: int = None, *, mode: any = None", take, {0}},
    {"take_along_axis", "arr, indices: any, axis: any = -1", take_along_axis, {0}},
    {"put", "a, ind: any, v: any, mode: any = None", put, {0}},
    {"put_along_axis", "arr, indices: any, values: any, axis: any", put_along_axis, {0}},
    {"add_along_axis", "arr, indices: any, values: any, axis: any", add_along_axis, {0}},
    {"set_index", "a, index: any, value: any", set_index, {0}},
    {"add_at", "a, indices: any, b: any", add_at, {0}},
    {"bincount", "x: any, weights = None, minlength: int = 0", bincount, {0}},
    {"histogram",
     "a, bins: any = 10, range: any = None, density: bool = None, weights = None",
     histogram,
     {0}},
    {"histogram_bin_edges", "a, bins: any = 10, range: any = None", histogram_bin_edges, {0}},
    {0},
};
