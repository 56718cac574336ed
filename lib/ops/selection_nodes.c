/* The nodes of a selection, and the request that each becomes when it runs. */
#include <stdlib.h>
#include <string.h>

#include "graph/record.h"
#include "ops/routine.h"
#include "ops/selection.h"
#include "runtime/dispatch.h"

static gpuarr_storage *describe_input(gpuarr_node *operand, gpuarr_access *access)
{
    gpuarr_layout layout;
    gpuarr_node_layout(operand, &layout);
    access->offset = layout.offset;
    memcpy(access->strides, layout.strides, (size_t)layout.rank * sizeof *layout.strides);
    return &gpuarr_node_source(operand)->storage;
}

static void describe(const gpuarr_node *node, gpuarr_indexing *request, gpuarr_storage **inputs)
{
    const gpuarr_selection *selection = node->details;
    gpuarr_node *const *operand = node->operands;
    const gpuarr_node *array = *operand;
    gpuarr_access whole;
    inputs[GPUARR_INPUT_ARRAY] = describe_input(*operand++, &whole);

    request->operation = selection->operation;
    request->kind = selection->kind;
    request->dtype = node->dtype;
    request->element_size = gpuarr_dtypes[node->dtype].size;
    request->array_bytes = inputs[GPUARR_INPUT_ARRAY]->bytes;
    request->is_distinct = selection->is_distinct;
    request->rank = selection->rank;
    request->array.offset = whole.offset;
    request->values.offset = 0;
    for (int axis = 0; axis < selection->rank; axis++) {
        const int walked = selection->walks[axis];
        request->shape[axis] = selection->shape[axis];
        request->array.strides[axis] = walked >= 0 ? whole.strides[walked] : 0;
        request->values.strides[axis] = 0;
    }
    request->count = selection->count;
    for (int k = 0; k < selection->count; k++) {
        gpuarr_indexer *indexer = &request->indexers[k];
        const int axis = selection->axes[k];
        indexer->bound = (gpuarr_bound){array->shape[axis], selection->names[k], (*operand)->dtype,
                                        !selection->refuses_negatives};
        indexer->stride = whole.strides[axis];
        inputs[GPUARR_INPUT_INDICES + k] = describe_input(*operand++, &indexer->access);
    }
    if (selection->has_values)
        inputs[GPUARR_INPUT_VALUES] = describe_input(*operand++, &request->values);
    if (selection->has_edges)
        inputs[GPUARR_INPUT_EDGES] = &gpuarr_node_source(*operand)->storage;
    request->edge_dtype = selection->has_edges ? (*operand)->dtype : GPUARR_DTYPE_INVALID;
    gpuarr_indexing_simplify(request);
}

static gpuarr_status run_selection(gpuarr_node *node)
{
    gpuarr_indexing request;
    gpuarr_storage *inputs[GPUARR_INPUT_INDICES + GPUARR_MAX_INDICES] = {0};
    describe(node, &request, inputs);
    gpuarr_storage *output = &node->storage;
    gpuarr_work work = gpuarr_work_of_indexing(&request, inputs, &output);
    if (request.kind != GPUARR_INDEXING_TAKE && gpuarr_node_is_last_reader(node, 0))
        work.donors = &inputs[GPUARR_INPUT_ARRAY];
    return gpuarr_dispatch(node->ctx, &work);
}

/* A node, broadcast to the space as if it had `margin` more axes at the end. */
static gpuarr_node *spread(const gpuarr_selector *selector, gpuarr_node *node, int margin)
{
    const gpuarr_selection *selection = &selector->selection;
    if (node->kind != GPUARR_NODE_CONSTANT &&
        gpuarr_shape_equal(node->rank, node->shape, selection->rank, selection->shape))
        return gpuarr_node_retain(node);
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, node->rank, node->shape);
    for (int i = 0; i < margin; i++)
        gpuarr_layout_insert_axis(&layout, layout.rank);
    gpuarr_layout_broadcast(&layout, selection->rank, selection->shape);
    return gpuarr_strided_operand(selector->ctx, node, &layout);
}

static gpuarr_node *readable(gpuarr_context *ctx, gpuarr_node *node)
{
    if (node->kind != GPUARR_NODE_CONSTANT)
        return gpuarr_node_retain(node);
    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, node->rank, node->shape);
    return gpuarr_strided_operand(ctx, node, &layout);
}

/* No index is in range for an empty axis, so there is no need to look at them. */
static gpuarr_status check_extents(const gpuarr_selector *selector)
{
    const gpuarr_selection *selection = &selector->selection;
    for (int k = 0; k < selection->count; k++)
        if (selector->array->shape[selection->axes[k]] == 0)
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "every index is out of range for %s of shape %s",
                               selector->array->rank > 1 ? "an empty axis" : "an array",
                               GPUARR_SHAPE_OF(selector->array));
    return GPUARR_OK;
}

static gpuarr_node *new_node(const gpuarr_selector *selector, gpuarr_indexing_kind kind,
                             gpuarr_node *values, gpuarr_node *edges)
{
    const gpuarr_selection *selection = &selector->selection;
    gpuarr_context *ctx = selector->ctx;
    gpuarr_node *array = selector->array;
    const bool takes = kind == GPUARR_INDEXING_TAKE;
    if (check_extents(selector) != GPUARR_OK)
        return NULL;
    gpuarr_node *node = gpuarr_node_routine(ctx, run_selection, 3 + selection->count, array->dtype,
                                            takes ? selection->rank : array->rank,
                                            takes ? selection->shape : array->shape);
    gpuarr_selection *details = node ? gpuarr_malloc(sizeof *details) : NULL;
    bool is_good = details != NULL;
    if (is_good) {
        *details = *selection;
        details->kind = kind;
        details->has_values = values != NULL;
        details->has_edges = edges != NULL;
        node->details = details;
        node->release_details = free;
        is_good = gpuarr_give_operand(node, takes ? readable(ctx, array)
                                                  : gpuarr_whole_operand(ctx, array));
    }
    for (int k = 0; is_good && k < selection->count; k++)
        is_good =
            gpuarr_give_operand(node, spread(selector, selector->indices[k], selector->margin));
    if (is_good && (!values || gpuarr_give_operand(node, spread(selector, values, 0))) &&
        (!edges || gpuarr_give_operand(node, gpuarr_whole_operand(ctx, edges))))
        return gpuarr_reported(node, GPUARR_EVENT_PRIMITIVE, "selection", details, sizeof *details);
    gpuarr_node_release(node);
    return NULL;
}

gpuarr_node *gpuarr_take_node(const gpuarr_selector *selector)
{
    const gpuarr_selection *selection = &selector->selection;
    if (gpuarr_shape_size(selection->rank, selection->shape) == 0)
        return gpuarr_node_new(selector->ctx, GPUARR_NODE_CONSTANT, selector->array->dtype,
                               selection->rank, selection->shape);
    return new_node(selector, GPUARR_INDEXING_TAKE, NULL, NULL);
}

/* They are added in float32, and rounded once. */
static gpuarr_node *add_halves(const gpuarr_selector *selector, gpuarr_node *values,
                               gpuarr_node *edges)
{
    gpuarr_selector wide = *selector;
    wide.array = gpuarr_node_cast(wide.ctx, selector->array, GPUARR_F32);
    gpuarr_node *terms = wide.array ? gpuarr_node_cast(wide.ctx, values, GPUARR_F32) : NULL;
    gpuarr_node *sums = terms ? new_node(&wide, GPUARR_INDEXING_ADD, terms, edges) : NULL;
    gpuarr_node *node = sums ? gpuarr_node_cast(wide.ctx, sums, GPUARR_F16) : NULL;
    gpuarr_node_release(sums);
    gpuarr_node_release(terms);
    gpuarr_node_release(wide.array);
    return node;
}

gpuarr_node *gpuarr_scatter_node(const gpuarr_selector *selector, gpuarr_indexing_kind kind,
                                 gpuarr_node *values, gpuarr_node *edges)
{
    const gpuarr_selection *selection = &selector->selection;
    if (gpuarr_shape_size(selection->rank, selection->shape) == 0)
        return gpuarr_node_retain(selector->array);
    if (kind == GPUARR_INDEXING_ADD && selector->array->dtype == GPUARR_F16)
        return add_halves(selector, values, edges);
    return new_node(selector, kind, values, edges);
}
