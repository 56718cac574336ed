/* Finding and selecting what a mask marks. A call counts the true elements at once, to learn the
 * shape of its result. That is then a lazy node, whose operands are the mask, the counts of its
 * segments, and the rows to choose from, if any. */
#include <gpuarr/scan.h>

#include <gpuarr/create.h>
#include <gpuarr/elementwise.h>
#include <gpuarr/index.h>
#include <gpuarr/shape.h>
#include <inttypes.h>

#include "graph/evaluate.h"
#include "graph/record.h"
#include "ops/compose.h"
#include "ops/reduce.h"
#include "ops/routine.h"
#include "ops/several.h"
#include "runtime/dispatch.h"
#include "runtime/scan_work.h"

static gpuarr_status run_compaction(gpuarr_node *node)
{
    static const gpuarr_compaction_kind kinds[] = {GPUARR_COMPACT_COUNTS, GPUARR_COMPACT_POSITIONS,
                                                   GPUARR_COMPACT_ROWS};
    gpuarr_compaction request = {.kind = kinds[node->operand_count - 1],
                                 .length = node->operands[0]->size,
                                 .dtype = node->dtype,
                                 .width = 1};
    if (request.kind == GPUARR_COMPACT_ROWS) {
        gpuarr_layout rows;
        gpuarr_node_layout(node->operands[2], &rows);
        request.width = rows.shape[1];
        request.offset = rows.offset;
        request.row_stride = rows.strides[0];
        request.column_stride = rows.strides[1];
    }
    gpuarr_storage *inputs[3];
    for (int i = 0; i < node->operand_count; i++)
        inputs[i] = gpuarr_operand_storage(node, i);
    gpuarr_storage *output = &node->storage;
    const gpuarr_work work = gpuarr_work_of_compaction(&request, inputs, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

/* A mask whose true elements have been counted. An empty one has no nodes. */
typedef struct census {
    gpuarr_context *ctx;
    gpuarr_node *mask, *counts;
    int64_t total;
} census;

static void release_census(census *marks)
{
    gpuarr_node_release(marks->mask);
    gpuarr_node_release(marks->counts);
}

/* A reference to the truth of each element, as booleans that are dense from the start of memory. */
static gpuarr_node *as_mask(gpuarr_context *ctx, gpuarr_node *node)
{
    gpuarr_layout layout;
    gpuarr_node_layout(node, &layout);
    const bool is_ready = node->dtype == GPUARR_BOOL && node->kind != GPUARR_NODE_CONSTANT &&
                          layout.offset == 0 && gpuarr_layout_is_dense(&layout);
    return is_ready ? gpuarr_node_retain(node) : gpuarr_node_cast(ctx, node, GPUARR_BOOL);
}

static gpuarr_status read_count(gpuarr_node *node, void *count)
{
    return gpuarr_storage_read(node->ctx, &node->storage, 0, count, sizeof(int64_t));
}

/* The caller releases the census, after a failure too. */
static gpuarr_status take_census(census *marks, gpuarr_context *ctx, gpuarr_node *condition)
{
    *marks = (census){.ctx = gpuarr_context_or_default(ctx)};
    if (!marks->ctx)
        return gpuarr_failure();
    if (condition->size == 0)
        return GPUARR_OK;
    const int64_t segments = gpuarr_segment_count(condition->size);
    marks->mask = as_mask(marks->ctx, condition);
    if (marks->mask)
        marks->counts =
            gpuarr_node_routine(marks->ctx, run_compaction, 1, GPUARR_I64, 1, &segments);
    if (!marks->counts)
        return gpuarr_failure();
    gpuarr_node_add_operand(marks->counts, marks->mask);

    const gpuarr_reduce sum = {GPUARR_REDUCE_SUM, .axes = 1, .working = GPUARR_I64};
    gpuarr_node *total =
        segments > 1 ? gpuarr_reduce_node(marks->counts, sum) : gpuarr_node_retain(marks->counts);
    const gpuarr_status status =
        total ? gpuarr_evaluate_and_read(total, read_count, &marks->total) : gpuarr_failure();
    gpuarr_node_release(total);
    return status;
}

static gpuarr_node *compaction(const census *marks, gpuarr_dtype dtype, int rank,
                               const int64_t *shape)
{
    if (gpuarr_check_shape("the result", dtype, rank, shape) != GPUARR_OK)
        return NULL;
    gpuarr_node *node = gpuarr_node_routine(marks->ctx, run_compaction, 3, dtype, rank, shape);
    if (node && node->size > 0) {
        gpuarr_node_add_operand(node, marks->mask);
        gpuarr_node_add_operand(node, marks->counts);
    }
    return node;
}

/* Positions */

static gpuarr *positions(const char *operation, gpuarr_context *ctx, const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL(operation);
    census marks;
    gpuarr_node *node = take_census(&marks, ctx, a->node) == GPUARR_OK
                            ? compaction(&marks, GPUARR_I64, 1, &marks.total)
                            : NULL;
    release_census(&marks);
    return gpuarr_result(operation, node);
}

gpuarr *gpuarr_flatnonzero(const gpuarr *a)
{
    return a ? positions("flatnonzero", a->node->ctx, a) : GPUARR_PASS_NULL("flatnonzero");
}

/* The indices along one axis of the elements of `node` at `flat`. */
static gpuarr *unravel(const gpuarr *flat, const gpuarr_node *node, int axis)
{
    gpuarr_scope *scope = gpuarr_compose_begin("nonzero", 1, &flat);
    if (!scope)
        return NULL;
    const int64_t stride = gpuarr_shape_size(node->rank - axis - 1, node->shape + axis + 1);
    const gpuarr *index = stride > 1 ? gpuarr_floor_divide(flat, gpuarr_scalar_int(stride)) : flat;
    if (axis > 0)
        index = gpuarr_remainder(index, gpuarr_scalar_int(node->shape[axis]));
    return gpuarr_compose_end("nonzero", scope, index);
}

gpuarr_status gpuarr_nonzero(const gpuarr *a, gpuarr **indices)
{
    if (!a)
        return gpuarr_pass_error("nonzero");
    const int rank = a->node->rank;
    if (!indices)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "nonzero: the list for the indices is NULL");
    if (rank == 0)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "nonzero: a 0-d array has no axis to index");
    gpuarr *flat = positions("nonzero", a->node->ctx, a);
    gpuarr *made[GPUARR_MAX_DIMS] = {NULL};
    for (int axis = 0; axis < rank; axis++)
        made[axis] = unravel(flat, a->node, axis);
    gpuarr_free(flat);
    return gpuarr_hand_over(rank, made, indices);
}

/* Leaves handles in the scope. */
static const gpuarr *argwhere(const gpuarr *a)
{
    const gpuarr *column = gpuarr_expand_dims(gpuarr_flatnonzero(a), 1);
    const int64_t rank = a->node->rank;
    if (!column || rank == 1)
        return column;
    gpuarr_layout dense;
    gpuarr_layout_dense(&dense, a->node->rank, a->node->shape);
    gpuarr_context *ctx = column->node->ctx;
    const gpuarr *strides = gpuarr_from_host(ctx, dense.strides, GPUARR_I64, 1, &rank);
    const gpuarr *extents = gpuarr_from_host(ctx, dense.shape, GPUARR_I64, 1, &rank);
    return gpuarr_remainder(gpuarr_floor_divide(column, strides), extents);
}

gpuarr *gpuarr_argwhere(const gpuarr *a)
{
    gpuarr_scope *scope = gpuarr_compose_begin("argwhere", 1, &a);
    return scope ? gpuarr_compose_end("argwhere", scope, argwhere(a)) : NULL;
}

/* Rows */

/* The marked entries of the first `axes` axes of `a`, which are no fewer than the mask has. */
static gpuarr_node *select_rows(const census *marks, gpuarr_node *a, int axes)
{
    int64_t shape[GPUARR_MAX_DIMS + 1] = {marks->total};
    int rank = 1;
    for (int axis = axes; axis < a->rank; axis++)
        shape[rank++] = a->shape[axis];
    gpuarr_node *node = compaction(marks, a->dtype, rank, shape);
    if (!node || !marks->mask || node->size == 0)
        return node;
    gpuarr_layout rows;
    gpuarr_layout_dense(&rows, 2, (const int64_t[]){marks->mask->size, node->size / marks->total});
    if (gpuarr_give_operand(node, gpuarr_strided_operand(marks->ctx, a, &rows)))
        return node;
    gpuarr_node_release(node);
    return NULL;
}

static gpuarr *select_leading(const char *operation, gpuarr_context *ctx, const gpuarr *a, int axes,
                              const gpuarr *condition)
{
    if (!a || !condition)
        return GPUARR_PASS_NULL(operation);
    const gpuarr_primitive primitive = {"select_rows", 2, (const gpuarr *[]){a, condition}, &axes,
                                        .detail_bytes = sizeof axes};
    gpuarr_primitive_begin();
    census marks;
    gpuarr_node *node = take_census(&marks, ctx, condition->node) == GPUARR_OK
                            ? select_rows(&marks, a->node, axes)
                            : NULL;
    release_census(&marks);
    return gpuarr_primitive_end(&primitive, gpuarr_result(operation, node));
}

gpuarr *gpuarr_select_mask(const gpuarr *a, const gpuarr *mask)
{
    gpuarr_context *ctx = NULL;
    if (gpuarr_common_context("select_mask", 2, (const gpuarr *[]){a, mask}, &ctx) != GPUARR_OK)
        return NULL;
    const gpuarr_node *marks = mask->node;
    if (marks->dtype != GPUARR_BOOL)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "select_mask: expected a boolean mask, not %s",
                                gpuarr_dtypes[marks->dtype].name);
    if (marks->rank > a->node->rank ||
        !gpuarr_shape_equal(marks->rank, marks->shape, marks->rank, a->node->shape))
        return GPUARR_FAIL_NULL(
            GPUARR_ERROR_SHAPE,
            "select_mask: a mask of shape %s does not match the leading axes of shape %s",
            GPUARR_SHAPE_OF(marks), GPUARR_SHAPE_OF(a->node));
    return select_leading("select_mask", ctx, a, marks->rank, mask);
}

/* A 1-d condition, without what it has past `extent`. That must be false. Leaves handles in the
 * scope. */
static const gpuarr *cut_to(gpuarr_context *ctx, const gpuarr *condition, int64_t extent)
{
    if (gpuarr_size(condition) <= extent)
        return condition;
    const gpuarr *excess = gpuarr_slice_axis(condition, 0, extent, GPUARR_NONE, 1);
    if (!excess)
        return NULL;
    census marks;
    const gpuarr_status status = take_census(&marks, ctx, excess->node);
    release_census(&marks);
    if (status != GPUARR_OK)
        return NULL;
    if (marks.total > 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "a condition of %" PRId64
                                " elements is true past the end of an axis of %" PRId64,
                                gpuarr_size(condition), extent);
    return gpuarr_slice_axis(condition, 0, 0, extent, 1);
}

/* Leaves handles in the scope. */
static const gpuarr *compress(const gpuarr *condition, const gpuarr *a, int axis)
{
    gpuarr_context *ctx = NULL;
    if (gpuarr_common_context("compress", 2, (const gpuarr *[]){condition, a}, &ctx) != GPUARR_OK)
        return NULL;
    if (condition->node->rank != 1)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "expected a 1-d condition, not shape %s",
                                GPUARR_SHAPE_OF(condition->node));
    a = a->node->rank == 0 ? gpuarr_flat(a) : a;
    if (!a || gpuarr_check_axis("compress", a->node, &axis) != GPUARR_OK)
        return NULL;
    condition = cut_to(ctx, condition, a->node->shape[axis]);
    return axis == 0 ? select_leading("compress", ctx, a, 1, condition)
                     : gpuarr_take_axis(a, positions("compress", ctx, condition), axis);
}

gpuarr *gpuarr_compress(const gpuarr *condition, const gpuarr *a, int axis)
{
    gpuarr_scope *scope = gpuarr_compose_begin("compress", 2, (const gpuarr *[]){condition, a});
    return scope ? gpuarr_compose_end("compress", scope, compress(condition, a, axis)) : NULL;
}

gpuarr *gpuarr_extract(const gpuarr *condition, const gpuarr *a)
{
    gpuarr_scope *scope = gpuarr_compose_begin("extract", 2, (const gpuarr *[]){condition, a});
    if (!scope)
        return NULL;
    condition = gpuarr_flat(condition);
    return gpuarr_compose_end("extract", scope, compress(condition, gpuarr_flat(a), 0));
}
