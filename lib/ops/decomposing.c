/* Building the node of a decomposition, and running it. */
#include "ops/decomposing.h"

#include <gpuarr.h>

#include "graph/record.h"
#include "ops/routine.h"
#include "runtime/decompose_work.h"
#include "runtime/dispatch.h"

/* The node's details are a gpuarr_decomposition. */
static gpuarr_status run(gpuarr_node *node)
{
    gpuarr_decomposition *request = node->details;
    gpuarr_storage *inputs[2];
    gpuarr_locate_operands(node, inputs, request->offsets);
    gpuarr_storage *output = &node->storage;
    const gpuarr_work work = gpuarr_work_of_decomposition(request, inputs, &output);
    const gpuarr_status status = gpuarr_dispatch(node->ctx, &work);
    const bool is_named = work.name == request->operation;
    return status == GPUARR_OK || is_named ? status : gpuarr_blame(request->operation);
}

static gpuarr *new_whole(gpuarr_context *ctx, const gpuarr_decomposition *request, int64_t size,
                         int count, const gpuarr *const *operands)
{
    if (gpuarr_check_shape(request->operation, request->dtype, 1, &size) != GPUARR_OK)
        return NULL;
    gpuarr_node *node = gpuarr_node_routine(ctx, run, count, request->dtype, 1, &size);
    node = gpuarr_complete_routine(node, request, sizeof *request, request->dtype, count, operands);
    return gpuarr_result(request->operation, node);
}

static gpuarr *view_part(const gpuarr *whole, const gpuarr_part *part, const gpuarr_node *matrices)
{
    int64_t shape[GPUARR_MAX_DIMS];
    const int batch_rank = matrices->rank - 2, rank = batch_rank + part->rank;
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = axis < batch_rank ? matrices->shape[axis] : part->shape[axis - batch_rank];
    const int64_t end = part->offset + gpuarr_shape_size(rank, shape);
    gpuarr *view = gpuarr_reshape(gpuarr_slice_axis(whole, 0, part->offset, end, 1), rank, shape);
    return view && part->is_real && gpuarr_is_complex(view->node->dtype) ? gpuarr_real(view) : view;
}

static void measure(gpuarr_decomposition *how, const gpuarr_node *a, const gpuarr *b)
{
    how->count = gpuarr_shape_size(a->rank - 2, a->shape);
    how->rows = a->shape[a->rank - 2];
    how->columns = a->shape[a->rank - 1];
    if (gpuarr_method_takes_sides(how->method))
        how->sides = b->node->shape[b->node->rank - 1];
    else if (how->method == GPUARR_METHOD_INVERSE)
        how->sides = how->rows;
    how->is_checked = true;
}

void gpuarr_decompose(gpuarr_decomposition how, const gpuarr *a, const gpuarr *b,
                      gpuarr *results[3])
{
    results[0] = results[1] = results[2] = NULL;
    const gpuarr *const operands[] = {a, b};
    const int count = gpuarr_method_takes_sides(how.method) ? 2 : 1;
    gpuarr_context *ctx = NULL;
    if (gpuarr_common_context(how.operation, count, operands, &ctx) != GPUARR_OK ||
        !(ctx = gpuarr_context_or_default(ctx)))
        return;
    measure(&how, a->node, b);
    const gpuarr_parts parts = gpuarr_parts_of(&how);

    /* Of the results for no elements, only a determinant and its sign are not 0. */
    const bool is_empty = a->node->size == 0 || operands[count - 1]->node->size == 0;
    const bool is_product = how.method == GPUARR_METHOD_DET || how.method == GPUARR_METHOD_SLOGDET;
    gpuarr_primitive_begin();
    const gpuarr *whole = is_empty ? NULL : new_whole(ctx, &how, parts.size, count, operands);
    for (int i = 0; i < parts.count; i++) {
        if (is_empty)
            whole = gpuarr_full(ctx, is_product && i == 0, how.dtype, 1, &parts.size);
        results[i] = view_part(whole, &parts.of[i], a->node);
    }
    const gpuarr_primitive primitive = {how.operation, count, operands, &how, sizeof how, NULL};
    gpuarr_primitive_end_all(&primitive, parts.count, results);
}
