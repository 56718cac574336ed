/* The functions of the language that index or count. Those that write in NumPy return the new array
 * here. */
#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"
#include "expr/functions/regions.h"
#include "expr/subscript.h"

static const gpuarr *indices_of(const gpuarr_call *call, int argument)
{
    return gpuarr_named(call->function->name,
                        gpuarr_to_indices(call->work->ctx, &call->args[argument].term));
}

/* The indices of take and put, which `mode` may bring into the range of `extent`. */
static const gpuarr *indices_within(const gpuarr_call *call, int64_t extent)
{
    enum {
        RAISE,
        WRAP,
        CLIP
    };
    const int mode =
        gpuarr_choose(call, 3, "mode", (const char *const[]){"raise", "wrap", "clip", NULL});
    const gpuarr *indices = mode < 0 ? NULL : indices_of(call, 1);
    if (!indices || mode == RAISE || gpuarr_is_inexact(gpuarr_dtype_of(indices)))
        return indices;
    indices = gpuarr_as(indices, GPUARR_I64);
    return mode == WRAP ? gpuarr_remainder(indices, gpuarr_scalar_int(extent))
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

static gpuarr_term take_along_axis(const gpuarr_call *call)
{
    const gpuarr_call_argument *axis = &call->args[2];
    return gpuarr_array_term(gpuarr_take_along_axis(gpuarr_flat_if_none(call->args[0].array, axis),
                                                    indices_of(call, 1), gpuarr_one_axis(axis)));
}

/* Writes */

/* A handle of the expression's own, since the argument's may be the caller's. */
static gpuarr *writable(const gpuarr_call *call, const gpuarr *a)
{
    return gpuarr_another(call->function->name, a);
}

/* Numbers that are added keep their kind. */
static const gpuarr *values_of(const gpuarr_call *call, gpuarr_indexing_kind kind)
{
    const gpuarr_term *term = &call->args[2].term;
    gpuarr_context *ctx = call->work->ctx;
    return gpuarr_named(call->function->name,
                        kind == GPUARR_INDEXING_ADD
                            ? gpuarr_to_operand(ctx, term)
                            : gpuarr_to_elements_of(ctx, term, call->args[0].array));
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
    const gpuarr *given = call->args[0].array;
    const int axis = gpuarr_one_axis(&call->args[3]);
    gpuarr *a = writable(call, gpuarr_flat_if_none(given, &call->args[3]));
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
    const gpuarr *all = gpuarr_scalar_bool(true);
    const gpuarr_subscripts by = steps->count > 0
                                     ? gpuarr_second_step(steps)
                                     : (gpuarr_subscripts){1, gpuarr_every_axis, &all, NULL};
    return gpuarr_write_at(name, kind, view, by, values) == GPUARR_OK ? view : NULL;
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
    const gpuarr_call_argument *args = call->args;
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
    const gpuarr_call_argument *range = &call->args[2];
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
    const gpuarr_call_argument *density = &call->args[3], *weights = &call->args[4];
    gpuarr *edges = edges_of(call);
    gpuarr *counts = weights->none ? gpuarr_histogram(a, edges)
                                   : gpuarr_histogram_weighted(a, edges, weights->array);
    if (!density->none && density->truth) {
        const gpuarr *widths = gpuarr_astype(gpuarr_diff(edges, 1, 0), GPUARR_F64);
        counts = gpuarr_div(gpuarr_div(counts, widths), gpuarr_sum(counts));
    }
    gpuarr *const results[] = {gpuarr_named("histogram", counts), edges};
    return gpuarr_arrays_term(call->work, 2, results);
}

const gpuarr_function gpuarr_index_functions[] = {
    {"take", "a, indices: any, axis: int = None, *, mode: any = None", take, {0}},
    {"take_along_axis", "arr, indices: any, axis: int | None = -1", take_along_axis, {0}},
    {"put", "a, ind: any, v: any, mode: any = None", put, {0}},
    {"put_along_axis", "arr, indices: any, values: any, axis: int | None", put_along_axis, {0}},
    {"add_along_axis", "arr, indices: any, values: any, axis: int | None", add_along_axis, {0}},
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
