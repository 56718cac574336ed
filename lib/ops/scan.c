/* Running sums and products. A node's one operand has the shape (outer, length, inner), with the
 * scanned axis in the middle, and its routine says which operation it is. */
#include <gpuarr/scan.h>

#include "graph/record.h"
#include "ops/check.h"
#include "runtime/dispatch.h"
#include "runtime/scan_work.h"

static gpuarr_status run_scan(gpuarr_node *node, bool multiplies)
{
    gpuarr_node *operand = node->operands[0];
    const gpuarr_scan request = {.multiplies = multiplies,
                                 .from = operand->dtype,
                                 .offset = operand->offset,
                                 .outer = operand->shape[0],
                                 .length = operand->shape[1],
                                 .inner = operand->shape[2]};
    gpuarr_storage *input = &gpuarr_node_source(operand)->storage;
    gpuarr_storage *output = &node->storage;
    const gpuarr_work work = gpuarr_work_of_scan(&request, &input, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

static gpuarr_status run_cumsum(gpuarr_node *node)
{
    return run_scan(node, false);
}

static gpuarr_status run_cumprod(gpuarr_node *node)
{
    return run_scan(node, true);
}

/* A dense view of `node` in another shape, of a copy if need be. */
static gpuarr_node *dense_view(gpuarr_context *ctx, gpuarr_node *node, int rank,
                               const int64_t *shape)
{
    gpuarr_layout layout;
    gpuarr_node_layout(node, &layout);
    gpuarr_node *dense = node->kind != GPUARR_NODE_CONSTANT && gpuarr_layout_is_dense(&layout)
                             ? gpuarr_node_retain(node)
                             : gpuarr_node_cast(ctx, node, node->dtype);
    gpuarr_layout_dense(&layout, rank, shape);
    gpuarr_node *view = dense ? gpuarr_node_view(dense, &layout) : NULL;
    gpuarr_node_release(dense);
    return view;
}

/* The totals along an axis of `shape`, which has as many elements as `a`. */
static gpuarr_node *scan_node(gpuarr_routine routine, gpuarr_node *a, int rank,
                              const int64_t *shape, int axis)
{
    const gpuarr_dtype dtype = gpuarr_scan_dtype(a->dtype);
    gpuarr_context *ctx = gpuarr_context_or_default(a->ctx);
    if (!ctx || gpuarr_check_shape("the result", dtype, rank, shape) != GPUARR_OK)
        return NULL;
    if (a->size == 0 || shape[axis] == 1) {
        gpuarr_node *cast = gpuarr_node_cast(ctx, a, dtype);
        gpuarr_node *view = cast ? dense_view(ctx, cast, rank, shape) : NULL;
        gpuarr_node_release(cast);
        return view;
    }
    const int64_t slabs[] = {gpuarr_shape_size(axis, shape), shape[axis],
                             gpuarr_shape_size(rank - axis - 1, shape + axis + 1)};
    gpuarr_node *operand = dense_view(ctx, a, 3, slabs);
    gpuarr_node *node = operand ? gpuarr_node_routine(ctx, routine, 1, dtype, rank, shape) : NULL;
    if (node)
        gpuarr_node_add_operand(node, operand);
    gpuarr_node_release(operand);
    return node;
}

static gpuarr *scan(const char *operation, gpuarr_routine routine, const gpuarr *a, int rank,
                    const int64_t *shape, int axis)
{
    const gpuarr_primitive primitive = {operation, 1, &a, &axis, .detail_bytes = sizeof axis};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(
        &primitive, gpuarr_result(operation, scan_node(routine, a->node, rank, shape, axis)));
}

static gpuarr *scan_flat(const char *operation, gpuarr_routine routine, const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL(operation);
    return scan(operation, routine, a, 1, &a->node->size, 0);
}

static gpuarr *scan_axis(const char *operation, gpuarr_routine routine, const gpuarr *a, int axis)
{
    if (!a || (a->node->rank == 0 && (axis == 0 || axis == -1)))
        return scan_flat(operation, routine, a);
    gpuarr_node *node = a->node;
    if (gpuarr_check_axis(operation, node, &axis) != GPUARR_OK)
        return NULL;
    return scan(operation, routine, a, node->rank, node->shape, axis);
}

gpuarr *gpuarr_cumsum(const gpuarr *a)
{
    return scan_flat("cumsum", run_cumsum, a);
}

gpuarr *gpuarr_cumsum_axis(const gpuarr *a, int axis)
{
    return scan_axis("cumsum", run_cumsum, a, axis);
}

gpuarr *gpuarr_cumprod(const gpuarr *a)
{
    return scan_flat("cumprod", run_cumprod, a);
}

gpuarr *gpuarr_cumprod_axis(const gpuarr *a, int axis)
{
    return scan_axis("cumprod", run_cumprod, a, axis);
}
