/* Making sparse matrices. Every form becomes keys, which are the row-major positions of the
 * entries. Those are sorted, and equal ones are merged. */
#include <gpuarr.h>

#include <inttypes.h>
#include <stdio.h>

#include "ops/sparse.h"

/* What a call was given. */
typedef struct request {
    const char *operation;
    gpuarr_context *ctx;
    int64_t rows, columns;
    const gpuarr *column_indices, *values;
} request;

/* Waits for the position of the first true element of a 1-d mask, which is -1 if there is none. */
static gpuarr_status find_first(const gpuarr *mask, int64_t *position)
{
    int64_t is_there = 0;
    *position = -1;
    GPUARR_TRY(gpuarr_item_int(gpuarr_any(mask), &is_there));
    return is_there ? gpuarr_item_int(gpuarr_argmax(mask), position) : GPUARR_OK;
}

/* Compares each element but the first with the one before it. */
static gpuarr *compare_with_last(gpuarr *(*compare)(const gpuarr *, const gpuarr *),
                                 const gpuarr *a)
{
    return compare(gpuarr_slice_axis(a, 0, 1, GPUARR_NONE, 1),
                   gpuarr_slice_axis(a, 0, GPUARR_NONE, -1, 1));
}

/* Checks */

/* An empty list has no type to speak of. */
static gpuarr_status check_list(const request *r, const char *name, const gpuarr *list,
                                int64_t length, const char *reason)
{
    const gpuarr_node *node = list->node;
    if (node->rank != 1 || node->size != length)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "%s: the %s have shape %s, and must have (%" PRId64 ",), %s",
                           r->operation, name, GPUARR_SHAPE_OF(node), length, reason);
    if (node->size > 0 && !gpuarr_is_integer(node->dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: the %s must be integers, not %s", r->operation,
                           name, gpuarr_dtypes[node->dtype].name);
    return GPUARR_OK;
}

/* One element of a list of integers, for a message. */
static gpuarr_status spell_element(const gpuarr *list, int64_t position, char text[static 24])
{
    const gpuarr *element = gpuarr_slice_at(list, 0, position);
    gpuarr_value value = {0};
    if (list->node->dtype == GPUARR_U64) {
        GPUARR_TRY(gpuarr_item_uint(element, &value.u64));
        snprintf(text, 24, "%" PRIu64, value.u64);
    } else {
        GPUARR_TRY(gpuarr_item_int(element, &value.i64));
        snprintf(text, 24, "%" PRId64, value.i64);
    }
    return GPUARR_OK;
}

/* `axis` is "row" or "column". A negative index becomes a large one when it loses its sign. */
static gpuarr_status check_range(const request *r, const char *axis, const gpuarr *indices,
                                 int64_t extent)
{
    const gpuarr *is_outside =
        gpuarr_greater_equal(gpuarr_as(indices, GPUARR_U64), gpuarr_scalar_int(extent));
    int64_t position = 0;
    GPUARR_TRY(find_first(is_outside, &position));
    if (position < 0)
        return GPUARR_OK;
    char index[24];
    GPUARR_TRY(spell_element(indices, position, index));
    return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                       "%s: %s index %s at position %" PRId64 " is out of range for shape %s",
                       r->operation, axis, index, position,
                       gpuarr_shape_text(2, (const int64_t[]){r->rows, r->columns}).text);
}

static gpuarr_status check_entries(const request *r)
{
    const gpuarr_node *values = r->values->node;
    GPUARR_TRY(gpuarr_check_sparse_shape(r->operation, r->rows, r->columns));
    if (values->rank != 1)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: the values must be 1-d, but have shape %s",
                           r->operation, GPUARR_SHAPE_OF(values));
    GPUARR_TRY(
        check_list(r, "column indices", r->column_indices, values->size, "as the values do"));
    return check_range(r, "column", r->column_indices, r->columns);
}

static gpuarr_status check_offsets(const request *r, const gpuarr *offsets)
{
    GPUARR_TRY(check_list(r, "row offsets", offsets, r->rows + 1, "one more than the rows"));
    const int64_t entries = r->values->node->size;
    const gpuarr *wide = gpuarr_as(offsets, GPUARR_I64);
    int64_t first = 0, last = 0, fall = 0;
    GPUARR_TRY(gpuarr_item_int(gpuarr_slice_at(wide, 0, 0), &first));
    GPUARR_TRY(gpuarr_item_int(gpuarr_slice_at(wide, 0, -1), &last));
    GPUARR_TRY(find_first(compare_with_last(gpuarr_less, wide), &fall));
    if (first == 0 && fall < 0 && last == entries)
        return GPUARR_OK;

    const int64_t position = first != 0 ? 0 : fall >= 0 ? fall + 1 : r->rows;
    char offset[24];
    GPUARR_TRY(spell_element(offsets, position, offset));
    return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                       "%s: row offset %s at position %" PRId64
                       " is wrong: the offsets must go from 0 to the number of values, %" PRId64
                       ", and never fall",
                       r->operation, offset, position, entries);
}

/* Assembly */

/* Of keys that ascend and do not repeat. */
static gpuarr_sparse *from_keys(const request *r, const gpuarr *keys, const gpuarr *values)
{
    const gpuarr *width = gpuarr_scalar_int(r->columns);
    gpuarr_sparse *a = gpuarr_sparse_new(gpuarr_sparsity_new(r->ctx, r->rows, r->columns,
                                                             gpuarr_floor_divide(keys, width),
                                                             gpuarr_remainder(keys, width)),
                                         values);
    /* Values that were gathered would otherwise hold on to the order. */
    if (!a || gpuarr_eval(a->values) == GPUARR_OK)
        return a;
    gpuarr_sparse_free(a);
    return NULL;
}

/* Of keys that never fall. */
static gpuarr_sparse *from_runs(const request *r, const gpuarr *keys, const gpuarr *values)
{
    const gpuarr *const parts[] = {gpuarr_ones(r->ctx, GPUARR_BOOL, 1, (const int64_t[]){1}),
                                   compare_with_last(gpuarr_not_equal, keys)};
    const gpuarr *starts_run = gpuarr_concatenate(2, parts, 0);
    const gpuarr *distinct = gpuarr_select_mask(keys, starts_run);
    if (!distinct || gpuarr_size(distinct) == gpuarr_size(keys))
        return from_keys(r, distinct, values);
    gpuarr *sums = gpuarr_zeros(r->ctx, r->values->node->dtype, 1, gpuarr_shape(distinct));
    const gpuarr *runs = gpuarr_sub(gpuarr_cumsum(starts_run), gpuarr_scalar_int(1));
    return gpuarr_add_at(sums, runs, values, 0) == GPUARR_OK ? from_keys(r, distinct, sums) : NULL;
}

/* Entries often come in order already, and then are not sorted. */
static gpuarr_sparse *from_rows(const request *r, const gpuarr *row_indices)
{
    const gpuarr *width = gpuarr_full_int(r->ctx, r->columns, GPUARR_I64, 0, NULL);
    const gpuarr *keys = gpuarr_add(gpuarr_mul(gpuarr_as(row_indices, GPUARR_I64), width),
                                    gpuarr_as(r->column_indices, GPUARR_I64));
    int64_t is_ordered = 0;
    if (gpuarr_item_int(gpuarr_all(compare_with_last(gpuarr_greater, keys)), &is_ordered) !=
        GPUARR_OK)
        return NULL;
    if (is_ordered)
        return from_keys(r, keys, r->values);
    const gpuarr *order = gpuarr_argsort_axis(keys, 0);
    return from_runs(r, gpuarr_take(keys, order), gpuarr_take(r->values, order));
}

/* Opens a scope, and finds the context. */
static gpuarr_scope *begin(request *r, int count, const gpuarr *const *operands)
{
    if (gpuarr_common_context(r->operation, count, operands, &r->ctx) != GPUARR_OK)
        return NULL;
    r->ctx = gpuarr_context_or_default(r->ctx);
    return r->ctx ? gpuarr_compose_begin(r->operation, count, operands) : NULL;
}

gpuarr_sparse *gpuarr_sparse_from_triplets(int64_t rows, int64_t columns, const gpuarr *row_indices,
                                           const gpuarr *column_indices, const gpuarr *values)
{
    request r = {"sparse_from_triplets", NULL, rows, columns, column_indices, values};
    gpuarr_scope *scope = begin(&r, 3, (const gpuarr *[]){row_indices, column_indices, values});
    if (!scope)
        return NULL;
    const bool has_failed =
        check_entries(&r) ||
        check_list(&r, "row indices", row_indices, values->node->size, "as the values do") ||
        check_range(&r, "row", row_indices, rows);
    return gpuarr_compose_end_sparse(r.operation, scope,
                                     has_failed ? NULL : from_rows(&r, row_indices));
}

gpuarr_sparse *gpuarr_sparse_from_csr(int64_t rows, int64_t columns, const gpuarr *row_offsets,
                                      const gpuarr *column_indices, const gpuarr *values)
{
    request r = {"sparse_from_csr", NULL, rows, columns, column_indices, values};
    gpuarr_scope *scope = begin(&r, 3, (const gpuarr *[]){row_offsets, column_indices, values});
    if (!scope)
        return NULL;
    const bool has_failed = check_entries(&r) || check_offsets(&r, row_offsets);
    return gpuarr_compose_end_sparse(
        r.operation, scope,
        has_failed ? NULL
                   : from_rows(&r, gpuarr_rows_of_entries(r.ctx, row_offsets, values->node->size)));
}

gpuarr_sparse *gpuarr_sparse_from_dense(const gpuarr *a)
{
    request r = {.operation = "sparse_from_dense"};
    if (a && a->node->rank != 2)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "%s: the array must be 2-d, but has shape %s",
                                r.operation, GPUARR_SHAPE_OF(a->node));
    gpuarr_scope *scope = begin(&r, 1, &a);
    if (!scope)
        return NULL;
    r.rows = a->node->shape[0];
    r.columns = a->node->shape[1];
    const bool fits = gpuarr_check_sparse_shape(r.operation, r.rows, r.columns) == GPUARR_OK;
    const gpuarr *keys = fits ? gpuarr_flatnonzero(a) : NULL;
    return gpuarr_compose_end_sparse(r.operation, scope, from_keys(&r, keys, gpuarr_take(a, keys)));
}
