/* Writing to an array at indices. */
#include <gpuarr.h>

#include "base/arith.h"
#include "graph/evaluate.h"
#include "ops/canvas.h"
#include "ops/compose.h"
#include "ops/selection.h"

static gpuarr_status check_values(const char *operation, gpuarr_indexing_kind kind,
                                  gpuarr_dtype dtype, const gpuarr_node *values)
{
    const gpuarr_kind own = gpuarr_dtypes[dtype].kind;
    const gpuarr_kind highest = own == GPUARR_KIND_UNSIGNED ? GPUARR_KIND_SIGNED : own;
    if (kind == GPUARR_INDEXING_ADD && gpuarr_dtypes[values->dtype].kind > highest)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: values of %s cannot be added to an array of %s",
                           operation, gpuarr_dtypes[values->dtype].name, gpuarr_dtypes[dtype].name);
    return values->weak ? gpuarr_check_fits(operation, values->value, values->dtype, dtype)
                        : GPUARR_OK;
}

/* `values` in the array's type. As in NumPy, they may have spare leading axes of extent 1. The cast
 * comes before any broadcast, which a back end reads through strides. */
static gpuarr_node *fit(const gpuarr_selector *selector, gpuarr_node *values)
{
    const gpuarr_selection *space = &selector->selection;
    int spare = 0;
    while (values->rank - spare > space->rank && values->shape[spare] == 1)
        spare++;
    const int rank = values->rank - spare;
    const int64_t *shape = values->shape + spare;
    if (!gpuarr_shape_broadcasts_to(rank, shape, space->rank, space->shape))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "values of shape %s do not broadcast to %s",
                                GPUARR_SHAPE_OF(values), GPUARR_SHAPE_OF(space));

    const gpuarr_dtype dtype = selector->array->dtype;
    if (values->kind == GPUARR_NODE_CONSTANT)
        return gpuarr_node_constant(selector->ctx,
                                    gpuarr_value_cast(values->value, values->dtype, dtype), dtype,
                                    rank, shape);
    gpuarr_node *cast = values->dtype == dtype ? gpuarr_node_retain(values)
                                               : gpuarr_node_cast(selector->ctx, values, dtype);
    gpuarr_node *fitted = gpuarr_reshaped(cast, rank, shape);
    gpuarr_node_release(cast);
    return fitted;
}

/* Gives `a` its new value, and takes over the reference to that. A NULL is passed on. */
static gpuarr_status replace(const char *operation, gpuarr *a, gpuarr_node *node)
{
    gpuarr_node *shaped = gpuarr_reshaped(node, a->node->rank, a->node->shape);
    gpuarr_node_release(node);
    const bool is_made = shaped && gpuarr_curb_laziness(shaped) == GPUARR_OK;
    if (is_made)
        gpuarr_write_handle(a, shaped);
    gpuarr_node_release(shaped);
    return is_made ? GPUARR_OK : gpuarr_blame(operation);
}

static gpuarr_status begin_write(const char *operation, gpuarr_indexing_kind kind, const gpuarr *a,
                                 const gpuarr *values)
{
    if (a->mapped)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the destination is mapped", operation);
    GPUARR_TRY(check_values(operation, kind, a->node->dtype, values->node));
    return gpuarr_finish_last_write(a) == GPUARR_OK ? GPUARR_OK : gpuarr_blame(operation);
}

/* Ends a selector, which is complete unless `has_failed`. */
static gpuarr_status scatter(gpuarr *a, gpuarr_indexing_kind kind, const gpuarr *values,
                             gpuarr_selector *selector, bool has_failed)
{
    const char *operation = selector->selection.operation;
    has_failed =
        has_failed || !a || !values || begin_write(operation, kind, a, values) != GPUARR_OK;
    gpuarr_node *fitted = has_failed ? NULL : fit(selector, values->node);
    gpuarr_node *node = fitted ? gpuarr_scatter_node(selector, kind, fitted, NULL) : NULL;
    gpuarr_node_release(fitted);
    gpuarr_selector_release(selector);
    return has_failed ? gpuarr_failure() : replace(operation, a, node);
}

/* The elements of `values` in order, again and again, in the shape of `indices`. */
static const gpuarr *cycle(const gpuarr *values, const gpuarr *indices)
{
    const int64_t given = gpuarr_size(values), wanted = gpuarr_size(indices);
    if (given == 1)
        return values->node->rank == 0 ? values : gpuarr_reshape(values, 0, NULL);
    values = gpuarr_flat(values);
    if (given < wanted)
        values = gpuarr_tile(values, 1, (const int64_t[]){gpuarr_div_up(wanted, given)});
    return gpuarr_reshape(gpuarr_slice_axis(values, 0, 0, wanted, 1), gpuarr_ndim(indices),
                          gpuarr_shape(indices));
}

static gpuarr_status put(gpuarr *a, const gpuarr *indices, const gpuarr *values)
{
    if (gpuarr_size(values) == 0)
        return GPUARR_OK;
    values = cycle(values, indices);
    if (!values)
        return gpuarr_rename_error("put");
    gpuarr_selector s;
    return scatter(a, GPUARR_INDEXING_PUT, values, &s,
                   gpuarr_selector_init(&s, "put", 3, (const gpuarr *[]){a, indices, values}) ||
                       gpuarr_select_flat(&s, indices->node));
}

gpuarr_status gpuarr_put(gpuarr *a, const gpuarr *indices, const gpuarr *values)
{
    gpuarr_scope *scope = gpuarr_compose_begin("put", 3, (const gpuarr *[]){a, indices, values});
    if (!scope)
        return gpuarr_failure();
    const gpuarr_status status = put(a, indices, values);
    gpuarr_scope_end(scope, NULL);
    return status;
}

static gpuarr_status write_along(const char *operation, gpuarr_indexing_kind kind, gpuarr *a,
                                 const gpuarr *indices, const gpuarr *values, int axis)
{
    gpuarr_selector s;
    return scatter(a, kind, values, &s,
                   gpuarr_selector_init(&s, operation, 3, (const gpuarr *[]){a, indices, values}) ||
                       gpuarr_select_along_axis(&s, indices->node, axis));
}

gpuarr_status gpuarr_put_along_axis(gpuarr *a, const gpuarr *indices, const gpuarr *values,
                                    int axis)
{
    return write_along("put_along_axis", GPUARR_INDEXING_PUT, a, indices, values, axis);
}

gpuarr_status gpuarr_add_along_axis(gpuarr *a, const gpuarr *indices, const gpuarr *values,
                                    int axis)
{
    return write_along("add_along_axis", GPUARR_INDEXING_ADD, a, indices, values, axis);
}

gpuarr_status gpuarr_add_at(gpuarr *a, const gpuarr *indices, const gpuarr *values, int axis)
{
    gpuarr_selector s;
    return scatter(a, GPUARR_INDEXING_ADD, values, &s,
                   gpuarr_selector_init(&s, "add_at", 3, (const gpuarr *[]){a, indices, values}) ||
                       gpuarr_select_on_axis(&s, indices->node, axis));
}

/* One value through a mask that starts at `axis`. */
static gpuarr_status fill_masked(const char *operation, gpuarr *a, const gpuarr *mask, int axis,
                                 const gpuarr *value)
{
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 3, (const gpuarr *[]){a, mask, value});
    if (!scope)
        return gpuarr_failure();
    gpuarr_node *node = NULL;
    const gpuarr_status status = begin_write(operation, GPUARR_INDEXING_PUT, a, value);
    if (status == GPUARR_OK) {
        int64_t shape[GPUARR_MAX_DIMS];
        const int rank = gpuarr_ndim(a) - axis;
        for (int i = 0; i < rank; i++)
            shape[i] = i < gpuarr_ndim(mask) ? gpuarr_shape(mask)[i] : 1;
        const gpuarr *filled =
            gpuarr_where(gpuarr_reshape(mask, rank, shape),
                         gpuarr_as(gpuarr_reshape(value, 0, NULL), a->node->dtype), a);
        node = filled ? gpuarr_node_retain(filled->node) : NULL;
    }
    gpuarr_scope_end(scope, NULL);
    return status == GPUARR_OK ? replace(operation, a, node) : status;
}

gpuarr_status gpuarr_write_at(const char *operation, gpuarr_indexing_kind kind, gpuarr *a,
                              gpuarr_subscripts by, const gpuarr *values)
{
    const int axis = gpuarr_sole_mask_axis(a, by);
    if (kind == GPUARR_INDEXING_PUT && axis >= 0 && a && values && gpuarr_size(values) == 1)
        return fill_masked(operation, a, by.indices[0], axis, values);
    gpuarr_selector s;
    return scatter(a, kind, values, &s, gpuarr_select_by(&s, operation, a, by, values));
}

gpuarr_status gpuarr_set_index(gpuarr *a, int count, const int *axes, const gpuarr *const *indices,
                               const gpuarr *values)
{
    return gpuarr_write_at("set_index", GPUARR_INDEXING_PUT, a,
                           (gpuarr_subscripts){count, axes, indices, NULL}, values);
}

gpuarr_status gpuarr_add_at_index(gpuarr *a, int count, const int *axes,
                                  const gpuarr *const *indices, const gpuarr *values)
{
    return gpuarr_write_at("add_at", GPUARR_INDEXING_ADD, a,
                           (gpuarr_subscripts){count, axes, indices, NULL}, values);
}

gpuarr_status gpuarr_set_mask(gpuarr *a, const gpuarr *mask, const gpuarr *values)
{
    if (a && mask && values && mask->node->dtype != GPUARR_BOOL)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "set_mask: expected a boolean mask, not %s",
                           gpuarr_dtypes[mask->node->dtype].name);
    return gpuarr_write_at("set_mask", GPUARR_INDEXING_PUT, a,
                           (gpuarr_subscripts){1, gpuarr_every_axis, &mask, NULL}, values);
}
