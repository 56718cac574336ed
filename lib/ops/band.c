/* Diagonals and triangles. Each chooses by a mask that is computed where it is used. */
#include <gpuarr.h>

#include "base/arith.h"
#include "ops/compose.h"

/* Compares each element's diagonal, its column less its row, with `k`. That is a test of a range,
 * seen through strides of -1 and 1. */
static const gpuarr *band(gpuarr_context *ctx, int64_t rows, int64_t columns,
                          gpuarr *(*test)(const gpuarr *, const gpuarr *), int64_t k)
{
    const gpuarr_layout layout = {2, rows - 1, {rows, columns}, {-1, 1}};
    if (rows == 0 || columns == 0)
        return gpuarr_zeros(ctx, GPUARR_BOOL, 2, layout.shape);
    const gpuarr *verdicts =
        test(gpuarr_arange_int(ctx, 1 - rows, columns, 1, GPUARR_I64), gpuarr_scalar_int(k));
    return verdicts ? gpuarr_result("mask", gpuarr_node_view(verdicts->node, &layout)) : NULL;
}

/* `a` where the test holds, and 0 elsewhere. A vector stands for each row of a square. */
static const gpuarr *keep(const gpuarr *a, gpuarr *(*test)(const gpuarr *, const gpuarr *),
                          int64_t k)
{
    const gpuarr_node *node = a->node;
    if (node->rank == 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "expected a vector or matrices, not shape ()");
    const int64_t shape[] = {node->shape[gpuarr_most(node->rank - 2, 0)],
                             node->shape[node->rank - 1]};
    if (gpuarr_check_shape("mask", node->dtype, 2, shape) != GPUARR_OK)
        return NULL;
    const gpuarr *mask = band(gpuarr_context_or_default(node->ctx), shape[0], shape[1], test, k);
    return gpuarr_where(mask, a, gpuarr_scalar_bool(false));
}

gpuarr *gpuarr_eye(gpuarr_context *ctx, int64_t rows, int64_t columns, int64_t k,
                   gpuarr_dtype dtype)
{
    if (!ctx)
        return GPUARR_PASS_NULL("eye");
    if (gpuarr_check_shape("eye", dtype, 2, (const int64_t[]){rows, columns}) != GPUARR_OK)
        return NULL;
    gpuarr_scope *scope = gpuarr_compose_begin("eye", 0, NULL);
    if (!scope)
        return NULL;
    return gpuarr_compose_end("eye", scope,
                              gpuarr_astype(band(ctx, rows, columns, gpuarr_equal, k), dtype));
}

gpuarr *gpuarr_tril(const gpuarr *a, int64_t k)
{
    gpuarr_scope *scope = gpuarr_compose_begin("tril", 1, &a);
    return scope ? gpuarr_compose_end("tril", scope, keep(a, gpuarr_less_equal, k)) : NULL;
}

gpuarr *gpuarr_triu(const gpuarr *a, int64_t k)
{
    gpuarr_scope *scope = gpuarr_compose_begin("triu", 1, &a);
    return scope ? gpuarr_compose_end("triu", scope, keep(a, gpuarr_greater_equal, k)) : NULL;
}

static const gpuarr *diag(const gpuarr *a, int64_t k)
{
    if (gpuarr_ndim(a) == 2)
        return gpuarr_diagonal(a, k, 0, 1);
    if (gpuarr_ndim(a) != 1)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "expected a vector or a matrix, not shape %s",
                                GPUARR_SHAPE_OF(a->node));
    const gpuarr *square = keep(a, gpuarr_equal, 0);
    const int64_t below = k < 0 ? -gpuarr_most(k, -INT64_MAX) : 0;
    const int64_t above = gpuarr_most(k, 0);
    return k == 0 ? square
                  : gpuarr_pad(square, 2, (const int64_t[]){below, above},
                               (const int64_t[]){above, below}, GPUARR_PAD_CONSTANT);
}

gpuarr *gpuarr_diag(const gpuarr *a, int64_t k)
{
    gpuarr_scope *scope = gpuarr_compose_begin("diag", 1, &a);
    return scope ? gpuarr_compose_end("diag", scope, diag(a, k)) : NULL;
}

gpuarr *gpuarr_trace(const gpuarr *a, int64_t offset, int axis1, int axis2)
{
    gpuarr_scope *scope = gpuarr_compose_begin("trace", 1, &a);
    if (!scope)
        return NULL;
    const gpuarr *diagonal = gpuarr_diagonal(a, offset, axis1, axis2);
    return gpuarr_compose_end("trace", scope,
                              gpuarr_sum_axes(diagonal, 1, (const int[]){-1}, false));
}
