/* Finding the rule for what a tape hears of, and the steps that rules share. */
#include <string.h>

#include "autodiff/node_rules.h"
#include "base/arith.h"

static const gpuarr_derivative *const tables[] = {
    gpuarr_product_derivatives, gpuarr_summary_derivatives,  gpuarr_index_derivatives,
    gpuarr_scan_derivatives,    gpuarr_convolve_derivatives, gpuarr_decompose_derivatives,
    gpuarr_sparse_derivatives,
};

static const gpuarr_derivative *of_primitive(const char *name)
{
    for (int i = 0; i < GPUARR_COUNT_OF(tables); i++)
        for (const gpuarr_derivative *row = tables[i]; row->name; row++)
            if (strcmp(row->name, name) == 0)
                return row;
    return NULL;
}

static const gpuarr_derivative *of_node(const gpuarr_node *node)
{
    const gpuarr_derivative *row = node->kind == GPUARR_NODE_MAP
                                       ? &gpuarr_map_derivatives[node->op]
                                       : &gpuarr_reduce_derivatives[node->reduction];
    return row->apply ? row : NULL;
}

const gpuarr_derivative *gpuarr_derivative_of(const gpuarr_event *event)
{
    switch (event->kind) {
    case GPUARR_EVENT_NODE:
        return of_node(event->outputs[0]);
    case GPUARR_EVENT_VIEW:
        return &gpuarr_view_derivative;
    case GPUARR_EVENT_PLACE:
        return &gpuarr_place_derivative;
    case GPUARR_EVENT_PAINT:
        return &gpuarr_paint_derivative;
    case GPUARR_EVENT_PRIMITIVE:
        return of_primitive(event->name);
    case GPUARR_EVENT_USER:
        return ((const gpuarr_user_rule *)event->details)->apply ? &gpuarr_user_derivative : NULL;
    default:
        return NULL;
    }
}

const gpuarr *gpuarr_quotient_or_zero(const gpuarr *a, const gpuarr *b)
{
    const gpuarr *zero = gpuarr_scalar(0), *is_zero = gpuarr_equal(b, zero);
    return gpuarr_where(is_zero, zero, gpuarr_div(a, gpuarr_where(is_zero, gpuarr_scalar(1), b)));
}

const gpuarr *gpuarr_shaped_as(const gpuarr *a, const gpuarr_form *form)
{
    if (a && gpuarr_shape_equal(a->node->rank, a->node->shape, form->rank, form->shape))
        return a;
    return gpuarr_reshape(a, form->rank, form->shape);
}
