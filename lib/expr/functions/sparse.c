/* Making sparse matrices in the language, in SciPy's ways, and arrays of them. */
#include <gpuarr.h>

#include <inttypes.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"

enum {
    SOURCE,
    SHAPE,
    DTYPE
};

static gpuarr *array_of(const gpuarr_call *call, const gpuarr_term *term, gpuarr_dtype dtype)
{
    gpuarr *array = gpuarr_to_array(call->work->ctx, term, dtype);
    if (!array)
        gpuarr_blame(call->function->name);
    return array;
}

/* The extent along an axis: as it was given, or else just enough for `indices`. */
static gpuarr_status find_extent(const gpuarr_call *call, int axis, const gpuarr *indices,
                                 int64_t *extent)
{
    if (!call->args[SHAPE].none) {
        *extent = call->args[SHAPE].shape[axis];
        return GPUARR_OK;
    }
    if (gpuarr_size(indices) == 0)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "csr_array: without entries, it needs a shape");
    /* Indices that are not integers, or are negative, get their error when the matrix is made. */
    GPUARR_TRY(gpuarr_item_int(gpuarr_astype(gpuarr_max(indices), GPUARR_I64), extent));
    *extent = *extent < 0 ? 0 : *extent + (*extent < INT64_MAX);
    return GPUARR_OK;
}

/* (data, (row, col)) and (data, indices, indptr). */
static gpuarr_sparse *from_lists(const gpuarr_call *call, const gpuarr_term *of_rows,
                                 const gpuarr_term *of_columns, bool has_offsets)
{
    const gpuarr *values = array_of(call, call->args[SOURCE].term.items, call->args[DTYPE].dtype);
    const gpuarr *rows = values ? array_of(call, of_rows, GPUARR_DTYPE_INVALID) : NULL;
    const gpuarr *columns = rows ? array_of(call, of_columns, GPUARR_DTYPE_INVALID) : NULL;
    int64_t height = gpuarr_size(rows) - 1, width = 0;
    const bool knows_height = has_offsets && call->args[SHAPE].none;
    if (!columns || (!knows_height && find_extent(call, 0, rows, &height) != GPUARR_OK) ||
        find_extent(call, 1, columns, &width) != GPUARR_OK)
        return NULL;
    return has_offsets ? gpuarr_sparse_from_csr(height, width, rows, columns, values)
                       : gpuarr_sparse_from_triplets(height, width, rows, columns, values);
}

/* (rows, columns) */
static gpuarr_sparse *from_shape(const gpuarr_call *call, const gpuarr_term *extents)
{
    int64_t rows = 0, columns = 0;
    if (gpuarr_to_int64(&extents[0], INT64_MAX, &rows) != GPUARR_OK ||
        gpuarr_to_int64(&extents[1], INT64_MAX, &columns) != GPUARR_OK)
        return (gpuarr_blame("csr_array"), NULL);
    const gpuarr *none = gpuarr_zeros(
        call->work->ctx, gpuarr_dtype_or(&call->args[DTYPE], GPUARR_F64), 1, (const int64_t[]){0});
    return gpuarr_sparse_from_triplets(rows, columns, none, none, none);
}

static gpuarr_sparse *from_tuple(const gpuarr_call *call, int count, const gpuarr_term *items)
{
    if (count == 3)
        return from_lists(call, &items[2], &items[1], true);
    if (count == 2 && gpuarr_term_is_scalar(&items[0]))
        return from_shape(call, items);
    if (count == 2 && gpuarr_term_is_sequence(&items[1]) && items[1].count == 2)
        return from_lists(call, &items[1].items[0], &items[1].items[1], false);
    return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "csr_array: a tuple must be (data, (row, col)), "
                                               "(data, indices, indptr) or (rows, columns)");
}

static gpuarr_sparse *from_source(const gpuarr_call *call)
{
    const gpuarr_term *source = &call->args[SOURCE].term;
    if (source->kind == GPUARR_TERM_TUPLE)
        return from_tuple(call, source->count, source->items);
    if (source->kind == GPUARR_TERM_SPARSE)
        return gpuarr_sparse_with_values(source->matrix, gpuarr_sparse_values(source->matrix));
    return gpuarr_sparse_from_dense(array_of(call, source, GPUARR_DTYPE_INVALID));
}

static gpuarr_term csr_array(const gpuarr_call *call)
{
    const gpuarr_call_argument *shape = &call->args[SHAPE], *dtype = &call->args[DTYPE];
    if (!shape->none && shape->count != 2)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SHAPE, "csr_array: shape: expected 2 extents, not %d",
                                shape->count);
    const gpuarr_term made = gpuarr_new_sparse_term(call->work, from_source(call));
    if (made.kind == GPUARR_TERM_FAILED)
        return made;
    const int64_t rows = gpuarr_sparse_rows(made.matrix);
    const int64_t columns = gpuarr_sparse_columns(made.matrix);
    if (!shape->none && (shape->shape[0] != rows || shape->shape[1] != columns))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SHAPE,
                                "csr_array: shape: the matrix has shape (%" PRId64 ", %" PRId64 ")",
                                rows, columns);
    if (dtype->none)
        return made;
    const gpuarr *values = gpuarr_astype(gpuarr_sparse_values(made.matrix), dtype->dtype);
    return gpuarr_new_sparse_term(call->work, gpuarr_sparse_with_values(made.matrix, values));
}

/* An array is left as it is, so that one expression serves for a file of either format. */
static gpuarr_term toarray(const gpuarr_call *call)
{
    const gpuarr_term *a = &call->args[0].term;
    return gpuarr_array_term(a->kind == GPUARR_TERM_SPARSE
                                 ? gpuarr_sparse_to_dense(a->matrix)
                                 : array_of(call, a, GPUARR_DTYPE_INVALID));
}

const gpuarr_function gpuarr_sparse_functions[] = {
    {"csr_array", "arg1: any, shape: shape = None, dtype: dtype = None", csr_array, {0}},
    {"toarray", "a: any", toarray, {0}},
    {0},
};
