/* The rules of the operations that move elements by indices. */
#include "autodiff/rule.h"
#include "ops/selection.h"

/* Selections. The inputs are the operands of their nodes. */

/* The same selection, from `array`. It borrows its nodes, so it is not to be released. */
static gpuarr_selector selector_for(const gpuarr_backward *step, const gpuarr *array)
{
    gpuarr_selector selector = {*(const gpuarr_selection *)step->details, step->ctx,
                                .array = array->node};
    for (int k = 0; k < selector.selection.count; k++)
        selector.indices[k] = step->inputs[1 + k]->node;
    return selector;
}

static const gpuarr *take(const gpuarr_backward *step, const gpuarr *array)
{
    if (!array)
        return NULL;
    const gpuarr_selector selector = selector_for(step, array);
    return gpuarr_result("take", gpuarr_take_node(&selector));
}

static const gpuarr *scatter(const gpuarr_backward *step, gpuarr_indexing_kind kind,
                             const gpuarr *array, const gpuarr *values)
{
    if (!array || !values)
        return NULL;
    const gpuarr_selector selector = selector_for(step, array);
    return gpuarr_result("put", gpuarr_scatter_node(&selector, kind, values->node, NULL));
}

/* Of the points of a put that meet, only one counts. Putting their numbers shows which. */
static const gpuarr *of_put_values(const gpuarr_backward *step, const gpuarr *g)
{
    const gpuarr_selection *space = step->details;
    if (space->is_distinct)
        return take(step, g);
    const int64_t size = gpuarr_shape_size(space->rank, space->shape);
    const gpuarr *numbers = gpuarr_reshape(gpuarr_arange_int(step->ctx, 0, size, 1, GPUARR_I64),
                                           space->rank, space->shape);
    const gpuarr *blank = gpuarr_zeros(step->ctx, GPUARR_I64, gpuarr_ndim(g), gpuarr_shape(g));
    const gpuarr *winners = take(step, scatter(step, GPUARR_INDEXING_PUT, blank, numbers));
    return gpuarr_where(gpuarr_equal(winners, numbers), take(step, g), gpuarr_scalar(0));
}

static void selection(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_selection *how = step->details;
    const gpuarr *g = step->seeds[0];
    const int values = 1 + how->count;
    if (how->kind == GPUARR_INDEXING_TAKE) {
        gradients[0] = scatter(step, how->is_distinct ? GPUARR_INDEXING_PUT : GPUARR_INDEXING_ADD,
                               gpuarr_zeros_for(step->ctx, step->wanted[0]), g);
    } else if (how->kind == GPUARR_INDEXING_PUT) {
        if (step->wanted[0])
            gradients[0] = scatter(step, GPUARR_INDEXING_PUT, g,
                                   gpuarr_zeros(step->ctx, gpuarr_dtype_of(g), 0, NULL));
        if (step->wanted[values])
            gradients[values] = of_put_values(step, g);
    } else {
        gradients[0] = g;
        if (step->wanted[values])
            gradients[values] = take(step, g);
    }
}

/* The others */

/* The rows that a mask kept go back to their places. The details are how many axes it covers. */
static void select_rows(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_form *input = step->wanted[0];
    const int64_t rows = gpuarr_shape_size(*(const int *)step->details, input->shape);
    gpuarr *all =
        gpuarr_reshape(gpuarr_zeros_for(step->ctx, input), 2, (const int64_t[]){rows, -1});
    const gpuarr *kept = gpuarr_flatnonzero(step->inputs[1]);
    const gpuarr *g =
        gpuarr_reshape(step->seeds[0], 2, (const int64_t[]){gpuarr_shape(step->seeds[0])[0], -1});
    if (gpuarr_set_index(all, 1, gpuarr_every_axis, &kept, g) == GPUARR_OK)
        gradients[0] = gpuarr_shaped_as(all, input);
}

/* Equal elements are taken to have stayed in their order. */
static void sort_rows(const gpuarr_backward *step, const gpuarr **gradients)
{
    gpuarr *unsorted = gpuarr_zeros_for(step->ctx, step->wanted[0]);
    const gpuarr *order = gpuarr_argsort_axis(step->inputs[0], -1);
    if (gpuarr_put_along_axis(unsorted, order, step->seeds[0], -1) == GPUARR_OK)
        gradients[0] = unsorted;
}

/* A weight has the gradient of its sample's bin. The last edge is in the last bin. */
static void histogram(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *samples = step->inputs[0], *edges = step->inputs[1];
    const gpuarr *inner = gpuarr_slice_axis(edges, 0, 1, -1, 1);
    const gpuarr *bins = gpuarr_searchsorted(inner, samples, GPUARR_SIDE_RIGHT);
    const gpuarr *is_counted =
        gpuarr_logical_and(gpuarr_greater_equal(samples, gpuarr_slice_at(edges, 0, 0)),
                           gpuarr_less_equal(samples, gpuarr_slice_at(edges, 0, -1)));
    gradients[2] = gpuarr_where(is_counted, gpuarr_take(step->seeds[0], bins), gpuarr_scalar(0));
}

const gpuarr_derivative gpuarr_index_derivatives[] = {
    {"selection", selection, {GPUARR_NEEDS_INTEGERS, GPUARR_IS_FLAT, GPUARR_NEEDS_INTEGERS}},
    {"histogram",
     histogram,
     {GPUARR_IS_FLAT, GPUARR_IS_FLAT, GPUARR_NEEDS_FIRST | GPUARR_NEEDS_SECOND}},
    {"select_rows", select_rows, {GPUARR_NEEDS_SECOND, GPUARR_IS_FLAT}},
    {"sort", sort_rows, {GPUARR_NEEDS_FIRST}},
    {0},
};
