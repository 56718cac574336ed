/* Sparse matrices: their lifetime, their parts, and other forms of them. */
#include "ops/sparse.h"

#include <gpuarr.h>
#include <stdlib.h>

#include "graph/record.h"

gpuarr_sparse *gpuarr_sparse_new(gpuarr_sparsity *sparsity, const gpuarr *values)
{
    gpuarr_sparse *a = sparsity && values ? gpuarr_malloc(sizeof *a) : NULL;
    if (!a) {
        gpuarr_sparsity_release(sparsity);
        return NULL;
    }
    /* The cast makes a view dense once, and not for each product. */
    *a = (gpuarr_sparse){sparsity, gpuarr_keep(gpuarr_astype(values, gpuarr_dtype_of(values))),
                         &a->slot, NULL};
    if (a->values)
        return a;
    gpuarr_sparse_free(a);
    return NULL;
}

void gpuarr_sparse_free(gpuarr_sparse *a)
{
    if (!a)
        return;
    gpuarr_sparsity_release(a->sparsity);
    gpuarr_free(a->values);
    gpuarr_free(a->slot);
    free(a);
}

gpuarr_sparse *gpuarr_compose_end_sparse(const char *operation, gpuarr_scope *scope,
                                         gpuarr_sparse *result)
{
    gpuarr_scope_end(scope, NULL);
    if (!result)
        gpuarr_rename_error(operation);
    return result;
}

static gpuarr_scope *begin(const char *operation, const gpuarr_sparse *a)
{
    return gpuarr_compose_begin(operation, 1, (const gpuarr *[]){a ? a->values : NULL});
}

int64_t gpuarr_sparse_rows(const gpuarr_sparse *a)
{
    return a ? a->sparsity->rows : -1;
}

int64_t gpuarr_sparse_columns(const gpuarr_sparse *a)
{
    return a ? a->sparsity->columns : -1;
}

int64_t gpuarr_sparse_entries(const gpuarr_sparse *a)
{
    return a ? a->sparsity->entries : -1;
}

gpuarr_dtype gpuarr_sparse_dtype(const gpuarr_sparse *a)
{
    return gpuarr_dtype_of(a ? a->values : NULL);
}

gpuarr *gpuarr_sparse_values(const gpuarr_sparse *a)
{
    return gpuarr_another("sparse_values", a ? a->values : NULL);
}

gpuarr *gpuarr_sparse_row_offsets(const gpuarr_sparse *a)
{
    return gpuarr_another("sparse_row_offsets", a ? a->sparsity->offsets : NULL);
}

gpuarr *gpuarr_sparse_column_indices(const gpuarr_sparse *a)
{
    return gpuarr_another("sparse_column_indices", a ? a->sparsity->column_indices : NULL);
}

gpuarr *gpuarr_sparse_row_indices(const gpuarr_sparse *a)
{
    const char *operation = "sparse_row_indices";
    gpuarr_scope *scope = begin(operation, a);
    if (!scope)
        return NULL;
    const gpuarr_sparsity *s = a->sparsity;
    const gpuarr *rows = gpuarr_rows_of_entries(s->ctx, s->offsets, s->entries);
    return gpuarr_compose_end(operation, scope, gpuarr_astype(rows, gpuarr_dtype_of(s->offsets)));
}

gpuarr_sparse *gpuarr_sparse_with_values(const gpuarr_sparse *a, const gpuarr *values)
{
    const char *operation = "sparse_with_values";
    if (!a)
        return GPUARR_PASS_NULL(operation);
    gpuarr_scope *scope =
        gpuarr_compose_begin(operation, 2, (const gpuarr *[]){a->sparsity->offsets, values});
    if (!scope)
        return NULL;
    if (!gpuarr_shape_equal(1, &a->sparsity->entries, values->node->rank, values->node->shape))
        values = gpuarr_broadcast_to(values, 1, &a->sparsity->entries);
    return gpuarr_compose_end_sparse(
        operation, scope, gpuarr_sparse_new(gpuarr_sparsity_retain(a->sparsity), values));
}

const gpuarr *gpuarr_transposed_values(const gpuarr_sparse *a)
{
    const gpuarr_sparsity *transposed = gpuarr_sparsity_transposed(a->sparsity);
    if (!transposed)
        return NULL;
    /* A tape has to see them being made. */
    if (gpuarr_is_followed(a->values))
        return gpuarr_take(a->values, transposed->origins);
    gpuarr *known = *a->transposed_values;
    if (known)
        return known;
    gpuarr *made = gpuarr_keep(gpuarr_take(a->values, transposed->origins));
    if (!made || atomic_compare_exchange_strong(a->transposed_values, &known, made))
        return made;
    gpuarr_free(made);
    return known;
}

gpuarr_sparse *gpuarr_sparse_transpose(const gpuarr_sparse *a)
{
    const char *operation = "sparse_transpose";
    gpuarr_scope *scope = begin(operation, a);
    if (!scope)
        return NULL;
    const gpuarr *values = gpuarr_transposed_values(a);
    return gpuarr_compose_end_sparse(
        operation, scope,
        values ? gpuarr_sparse_new(gpuarr_sparsity_retain(a->sparsity->transposed), values) : NULL);
}

gpuarr *gpuarr_sparse_to_dense(const gpuarr_sparse *a)
{
    const char *operation = "sparse_to_dense";
    gpuarr_scope *scope = begin(operation, a);
    if (!scope)
        return NULL;
    const gpuarr_sparsity *s = a->sparsity;
    gpuarr *dense =
        gpuarr_zeros(s->ctx, gpuarr_sparse_dtype(a), 2, (const int64_t[]){s->rows, s->columns});
    const gpuarr *const indices[] = {gpuarr_rows_of_entries(s->ctx, s->offsets, s->entries),
                                     s->column_indices};
    const bool is_filled =
        gpuarr_set_index(dense, 2, gpuarr_every_axis, indices, a->values) == GPUARR_OK;
    return gpuarr_compose_end(operation, scope, is_filled ? dense : NULL);
}
