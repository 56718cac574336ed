/* Running sums and products. */
#include <gpuarr/scan.h>

#include "graph/record.h"
#include "ops/canvas.h"
#include "ops/routine.h"
#include "runtime/dispatch.h"
#include "runtime/scan_work.h"

/* The node's details are a gpuarr_scan. */
static gpuarr_status run_scan(gpuarr_node *node)
{
    gpuarr_scan *request = node->details;
    gpuarr_storage *input = NULL, *output = &node->storage;
    gpuarr_locate_operands(node, &input, &request->offset);
    const gpuarr_work work = gpuarr_work_of_scan(request, &input, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

/* The totals along an axis of `shape`, which has as many elements as `a`. */
static gpuarr_node *scan_node(bool multiplies, const gpuarr *a, int rank, const int64_t *shape,
                              int axis)
{
    const gpuarr_dtype from = a->node->dtype, dtype = gpuarr_scan_dtype(from);
    gpuarr_context *ctx = gpuarr_context_or_default(a->node->ctx);
    if (!ctx || gpuarr_check_shape("the result", dtype, rank, shape) != GPUARR_OK)
        return NULL;
    if (shape[axis] == 1) {
        gpuarr_node *cast = gpuarr_node_cast(ctx, a->node, dtype);
        gpuarr_node *totals = gpuarr_reshaped(cast, rank, shape);
        gpuarr_node_release(cast);
        return totals;
    }
    const gpuarr_scan request = {.multiplies = multiplies,
                                 .from = from,
                                 .outer = gpuarr_shape_size(axis, shape),
                                 .length = shape[axis],
                                 .inner = gpuarr_shape_size(rank - axis - 1, shape + axis + 1)};
    gpuarr_node *node = gpuarr_node_routine(ctx, run_scan, 1, dtype, rank, shape);
    return gpuarr_complete_routine(node, &request, sizeof request, from, 1, &a);
}

static gpuarr *scan(const char *operation, bool multiplies, const gpuarr *a, int rank,
                    const int64_t *shape, int axis)
{
    const gpuarr_primitive primitive = {operation, 1, &a, &axis, .detail_bytes = sizeof axis};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(
        &primitive, gpuarr_result(operation, scan_node(multiplies, a, rank, shape, axis)));
}

static gpuarr *scan_flat(const char *operation, bool multiplies, const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL(operation);
    return scan(operation, multiplies, a, 1, &a->node->size, 0);
}

static gpuarr *scan_axis(const char *operation, bool multiplies, const gpuarr *a, int axis)
{
    if (!a || (a->node->rank == 0 && (axis == 0 || axis == -1)))
        return scan_flat(operation, multiplies, a);
    gpuarr_node *node = a->node;
    if (gpuarr_check_axis(operation, node, &axis) != GPUARR_OK)
        return NULL;
    return scan(operation, multiplies, a, node->rank, node->shape, axis);
}

gpuarr *gpuarr_cumsum(const gpuarr *a)
{
    return scan_flat("cumsum", false, a);
}

gpuarr *gpuarr_cumsum_axis(const gpuarr *a, int axis)
{
    return scan_axis("cumsum", false, a, axis);
}

gpuarr *gpuarr_cumprod(const gpuarr *a)
{
    return scan_flat("cumprod", true, a);
}

gpuarr *gpuarr_cumprod_axis(const gpuarr *a, int axis)
{
    return scan_axis("cumprod", true, a, axis);
}
