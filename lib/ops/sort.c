/* Sorting and searching. Back ends sort the rows of dense arrays, so the axis is moved to the end
 * and back, and pending work and any transposition are one pass that comes before. */
#include <gpuarr.h>

#include <inttypes.h>
#include <string.h>

#include "graph/record.h"
#include "ops/compose.h"
#include "ops/routine.h"
#include "ops/several.h"
#include "runtime/dispatch.h"
#include "runtime/sort_work.h"

/* The node's details are a gpuarr_sorting. */
static gpuarr_status run_sorting(gpuarr_node *node)
{
    gpuarr_sorting *sorting = node->details;
    gpuarr_storage *input = NULL, *output = &node->storage;
    gpuarr_locate_operands(node, &input, &sorting->offset);
    const gpuarr_work work = gpuarr_work_of_sorting(sorting, &input, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

/* The node's details are a gpuarr_search. */
static gpuarr_status run_search(gpuarr_node *node)
{
    gpuarr_search *search = node->details;
    gpuarr_storage *inputs[2];
    gpuarr_locate_operands(node, inputs, search->offsets);
    gpuarr_storage *output = &node->storage;
    const gpuarr_work work = gpuarr_work_of_search(search, inputs, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

/* Sorts along the last axis of an array that is not complex, as the last fields of `how` say. */
static gpuarr *sort_real_rows(const gpuarr *a, gpuarr_sorting how)
{
    if (!a)
        return NULL;
    const gpuarr_node *rows = a->node;
    const int last = rows->rank - 1;
    how.dtype = rows->dtype;
    how.rows = gpuarr_shape_size(last, rows->shape);
    how.length = rows->shape[last];
    int64_t shape[GPUARR_MAX_DIMS];
    memcpy(shape, rows->shape, (size_t)last * sizeof *shape);
    shape[last] = how.keep;

    const gpuarr_dtype dtype = how.gives_indices ? GPUARR_I64 : rows->dtype;
    gpuarr_context *ctx = gpuarr_context_or_default(rows->ctx);
    if (!ctx || gpuarr_check_shape("sort", dtype, rows->rank, rows->shape) != GPUARR_OK)
        return NULL;
    gpuarr_node *node = gpuarr_node_routine(ctx, run_sorting, 1, dtype, rows->rank, shape);
    gpuarr_primitive_begin();
    node = gpuarr_complete_routine(node, &how, sizeof how, how.dtype, 1, &a);
    return gpuarr_primitive_end(&(gpuarr_primitive){"sort", 1, .inputs = &a},
                                gpuarr_result("sort", node));
}

/* Three stable sorts, of which the last decides most. Their order is NumPy's, in which a NaN in
 * either part puts a number after all that have none. */
static gpuarr *sort_complex_rows(const gpuarr *a, gpuarr_sorting how)
{
    if (!a)
        return NULL;
    gpuarr_sorting pass = {.gives_indices = true,
                           .is_descending = how.is_descending,
                           .keep = a->node->shape[a->node->rank - 1]};
    gpuarr *order = sort_real_rows(gpuarr_imag(a), pass);
    const gpuarr *const keys[] = {gpuarr_real(a), gpuarr_isnan(a)};
    for (int i = 0; i < 2; i++) {
        pass.keep = i == 1 ? how.keep : pass.keep;
        const gpuarr *moves = sort_real_rows(gpuarr_take_along_axis(keys[i], order, -1), pass);
        order = gpuarr_take_along_axis(order, moves, -1);
    }
    return how.gives_indices ? order : gpuarr_take_along_axis(a, order, -1);
}

/* For any type, and any axis that has been checked. */
static gpuarr *sort_along(const gpuarr *a, int axis, gpuarr_sorting how)
{
    gpuarr *(*const sort_rows)(const gpuarr *, gpuarr_sorting) =
        gpuarr_is_complex(a->node->dtype) ? sort_complex_rows : sort_real_rows;
    if (axis == a->node->rank - 1)
        return sort_rows(a, how);
    return gpuarr_moveaxis(sort_rows(gpuarr_moveaxis(a, axis, -1), how), -1, axis);
}

static gpuarr *sort_whole(const char *operation, const gpuarr *a, int axis, bool gives_indices)
{
    if (!a)
        return GPUARR_PASS_NULL(operation);
    if (gpuarr_check_axis(operation, a->node, &axis) != GPUARR_OK)
        return NULL;
    const gpuarr_sorting how = {.gives_indices = gives_indices, .keep = a->node->shape[axis]};
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 1, &a);
    return scope ? gpuarr_compose_end(operation, scope, sort_along(a, axis, how)) : NULL;
}

gpuarr *gpuarr_sort(const gpuarr *a)
{
    return gpuarr_sort_axis(a, -1);
}

gpuarr *gpuarr_sort_axis(const gpuarr *a, int axis)
{
    return sort_whole("sort", a, axis, false);
}

gpuarr *gpuarr_argsort(const gpuarr *a)
{
    return gpuarr_argsort_axis(a, -1);
}

gpuarr *gpuarr_argsort_axis(const gpuarr *a, int axis)
{
    return sort_whole("argsort", a, axis, true);
}

gpuarr_status gpuarr_top_k(const gpuarr *a, int64_t k, int axis, bool largest, gpuarr **values,
                           gpuarr **indices)
{
    const char *operation = "top_k";
    if (!a)
        return gpuarr_pass_error(operation);
    gpuarr **const outputs[] = {values, indices};
    GPUARR_TRY(gpuarr_check_outputs(operation, 2, outputs));
    GPUARR_TRY(gpuarr_check_axis(operation, a->node, &axis));
    if (k < 0 || k > a->node->shape[axis])
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "%s: cannot take %" PRId64 " elements along axis %d of shape %s",
                           operation, k, axis, GPUARR_SHAPE_OF(a->node));
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 1, &a);
    if (!scope)
        return gpuarr_failure();
    const gpuarr_sorting how = {.gives_indices = true, .is_descending = largest, .keep = k};
    const gpuarr *order = sort_along(a, axis, how);
    const gpuarr *const results[] = {gpuarr_take_along_axis(a, order, axis), order};
    return gpuarr_compose_end_all(operation, scope, 2, results, outputs);
}

gpuarr *gpuarr_searchsorted(const gpuarr *sorted, const gpuarr *values, gpuarr_side side)
{
    const char *operation = "searchsorted";
    const gpuarr *const operands[] = {sorted, values};
    gpuarr_context *ctx = NULL;
    if (gpuarr_common_context(operation, 2, operands, &ctx) != GPUARR_OK)
        return NULL;
    const gpuarr_node *list = sorted->node, *sought = values->node;
    if (list->rank != 1)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "%s: the sorted array must be 1-d, but has shape %s", operation,
                                GPUARR_SHAPE_OF(list));
    if (side != GPUARR_SIDE_LEFT && side != GPUARR_SIDE_RIGHT)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: there is no side %d", operation,
                                (int)side);

    /* NumPy makes arrays of Python's numbers here, so they are not weak. */
    const gpuarr_search search = {gpuarr_promote(list->dtype, sought->dtype), .length = list->size,
                                  .count = sought->size, .is_right = side == GPUARR_SIDE_RIGHT};
    ctx = gpuarr_context_or_default(ctx);
    if (!ctx || gpuarr_check_shape(operation, search.dtype, 1, list->shape) != GPUARR_OK ||
        gpuarr_check_shape(operation, search.dtype, sought->rank, sought->shape) != GPUARR_OK ||
        gpuarr_check_shape(operation, GPUARR_I64, sought->rank, sought->shape) != GPUARR_OK)
        return NULL;
    if (list->size == 0)
        return gpuarr_named(operation, gpuarr_zeros(ctx, GPUARR_I64, sought->rank, sought->shape));
    gpuarr_node *node =
        gpuarr_node_routine(ctx, run_search, 2, GPUARR_I64, sought->rank, sought->shape);
    return gpuarr_result(operation, gpuarr_complete_routine(node, &search, sizeof search,
                                                            search.dtype, 2, operands));
}
