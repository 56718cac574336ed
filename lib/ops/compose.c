/* The scope around a composed operation, and the name in its errors. */
#include "ops/compose.h"

#include <gpuarr/elementwise.h>
#include <gpuarr/shape.h>
#include <string.h>

#include "graph/record.h"

const int gpuarr_every_axis[GPUARR_MAX_DIMS] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

gpuarr_scope *gpuarr_compose_begin(const char *operation, int count, const gpuarr *const *operands)
{
    gpuarr_context *ctx = NULL;
    if (gpuarr_common_context(operation, count, operands, &ctx) != GPUARR_OK)
        return NULL;
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (scope)
        gpuarr_name_scope(scope, operation);
    else
        gpuarr_blame(operation);
    return scope;
}

gpuarr_status gpuarr_rename_error(const char *operation)
{
    const gpuarr_status status = gpuarr_failure();
    const char *message = gpuarr_last_error();
    const char *end = message + strspn(message, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return GPUARR_FAIL(status, "%s: %s", operation, strncmp(end, ": ", 2) == 0 ? end + 2 : message);
}

gpuarr *gpuarr_named(const char *operation, gpuarr *result)
{
    if (!result)
        gpuarr_rename_error(operation);
    return result;
}

gpuarr *gpuarr_compose_end(const char *operation, gpuarr_scope *scope, const gpuarr *result)
{
    gpuarr_node *node = result ? gpuarr_node_retain(result->node) : NULL;
    gpuarr_scope_end(scope, NULL);
    return node ? gpuarr_result(operation, node) : gpuarr_named(operation, NULL);
}

gpuarr *gpuarr_compose_over(const char *operation,
                            const gpuarr *(*steps)(const gpuarr *a, gpuarr_over over),
                            const gpuarr *a, gpuarr_over over)
{
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 1, &a);
    return scope ? gpuarr_compose_end(operation, scope, steps(a, over)) : NULL;
}

gpuarr *gpuarr_primitive_over(const char *operation,
                              const gpuarr *(*steps)(const gpuarr *a, gpuarr_over over),
                              const gpuarr *a, gpuarr_over over)
{
    gpuarr_primitive_begin();
    gpuarr *result = gpuarr_compose_over(operation, steps, a, over);
    gpuarr_over_details details = {.order = over.order};
    if (result)
        gpuarr_check_axes(operation, a->node, over.count, over.axes, &details.axes);
    return gpuarr_primitive_end(
        &(gpuarr_primitive){operation, 1, &a, &details, .detail_bytes = sizeof details}, result);
}

gpuarr *gpuarr_another(const char *operation, const gpuarr *a)
{
    return a ? gpuarr_result(operation, gpuarr_node_retain(a->node)) : GPUARR_PASS_NULL(operation);
}

gpuarr *gpuarr_another_in(const char *operation, gpuarr_context *ctx, const gpuarr *a)
{
    if (!a || a->node->ctx)
        return gpuarr_another(operation, a);
    const gpuarr_node *node = a->node;
    return gpuarr_result(
        operation, gpuarr_node_constant(ctx, node->value, node->dtype, node->rank, node->shape));
}

gpuarr *gpuarr_without_slope(const gpuarr *a, gpuarr *result)
{
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&(gpuarr_primitive){"without_slope", 1, .inputs = &a}, result);
}

const gpuarr *gpuarr_as(const gpuarr *a, gpuarr_dtype dtype)
{
    return a && a->node->dtype == dtype && !a->node->weak ? a : gpuarr_astype(a, dtype);
}

gpuarr *gpuarr_flat(const gpuarr *a)
{
    return gpuarr_reshape(a, 1, (const int64_t[]){gpuarr_size(a)});
}
