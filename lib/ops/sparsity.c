/* Sparsities are composed of array operations, so they are computed wherever the policy says. */
#include "ops/sparsity.h"

#include <gpuarr.h>
#include <inttypes.h>
#include <stdlib.h>

#include "ir/sparse_product.h"

enum {
    FEW_ROWS = 1 << 20
};

gpuarr_status gpuarr_check_sparse_shape(const char *operation, int64_t rows, int64_t columns)
{
    const int64_t shape[] = {rows, columns};
    int64_t size = 0;
    if (rows < 0 || columns < 0)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: the shape %s has a negative extent", operation,
                           gpuarr_shape_text(2, shape).text);
    /* Either extent may become the length of the offsets. */
    if (__builtin_mul_overflow(rows, columns, &size) || gpuarr_most(rows, columns) >> 59)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "%s: the shape %s is too large: an extent must be under 2^59, and their "
                           "product under 2^63",
                           operation, gpuarr_shape_text(2, shape).text);
    return GPUARR_OK;
}

/* A row ends after all entries up to its last, and the ends of the rows before it. */
static gpuarr *splits_of(const gpuarr_sparsity *s)
{
    const gpuarr *ends = gpuarr_add(gpuarr_slice_axis(s->offsets, 0, 1, GPUARR_NONE, 1),
                                    gpuarr_arange_int(s->ctx, 0, s->rows, 1, GPUARR_I64));
    const int64_t last = gpuarr_span_count(s->rows, s->entries) * GPUARR_SPAN_STEPS;
    const gpuarr *starts = gpuarr_arange_int(s->ctx, 0, last + 1, GPUARR_SPAN_STEPS, GPUARR_I64);
    return gpuarr_searchsorted(ends, starts, GPUARR_SIDE_LEFT);
}

/* Computing the arrays now lets go of all that they are made from. But a few entries can be given
 * any number of rows, so offsets that would far outweigh them wait until they are needed. */
static gpuarr_status store(const gpuarr_sparsity *s)
{
    const gpuarr *const arrays[] = {s->column_indices, s->offsets, s->splits};
    if (!s->column_indices || !s->splits)
        return gpuarr_failure();
    return gpuarr_eval_many(s->rows <= s->entries + FEW_ROWS ? 3 : 1, arrays);
}

gpuarr_sparsity *gpuarr_sparsity_new(gpuarr_context *ctx, int64_t rows, int64_t columns,
                                     const gpuarr *row_indices, const gpuarr *column_indices)
{
    gpuarr_sparsity *s = row_indices && column_indices ? gpuarr_malloc(sizeof *s) : NULL;
    if (!s)
        return NULL;
    const int64_t entries = gpuarr_size(row_indices);
    *s = (gpuarr_sparsity){1, ctx, rows, columns, .entries = entries};
    const gpuarr_dtype dtype =
        gpuarr_most(columns, rows + entries) > INT32_MAX ? GPUARR_I64 : GPUARR_I32;
    const gpuarr *offsets =
        gpuarr_searchsorted(gpuarr_as(row_indices, dtype),
                            gpuarr_arange_int(ctx, 0, rows + 1, 1, dtype), GPUARR_SIDE_LEFT);
    s->column_indices = gpuarr_keep(gpuarr_astype(column_indices, dtype));
    s->offsets = gpuarr_keep(gpuarr_astype(offsets, dtype));
    s->splits = gpuarr_keep(gpuarr_astype(splits_of(s), dtype));
    if (store(s) == GPUARR_OK)
        return s;
    gpuarr_sparsity_release(s);
    return NULL;
}

gpuarr_sparsity *gpuarr_sparsity_retain(gpuarr_sparsity *sparsity)
{
    atomic_fetch_add_explicit(&sparsity->references, 1, memory_order_relaxed);
    return sparsity;
}

void gpuarr_sparsity_release(gpuarr_sparsity *sparsity)
{
    while (sparsity && atomic_fetch_sub(&sparsity->references, 1) == 1) {
        gpuarr_sparsity *transposed = sparsity->transposed;
        gpuarr_free(sparsity->offsets);
        gpuarr_free(sparsity->column_indices);
        gpuarr_free(sparsity->splits);
        gpuarr_free(sparsity->origins);
        free(sparsity);
        sparsity = transposed;
    }
}

static void release_wrapped(void *sparsity)
{
    gpuarr_sparsity_release(sparsity);
}

gpuarr *gpuarr_sparsity_wrap(gpuarr_sparsity *sparsity)
{
    gpuarr_node *node =
        gpuarr_node_constant(sparsity->ctx, (gpuarr_value){0}, GPUARR_BOOL, 0, NULL);
    if (node) {
        node->details = gpuarr_sparsity_retain(sparsity);
        node->release_details = release_wrapped;
    }
    return gpuarr_result("sparsity", node);
}

gpuarr_sparsity *gpuarr_sparsity_unwrap(const gpuarr *wrapper)
{
    return wrapper->node->details;
}

/* An entry's row is the number of rows that have ended before it. */
gpuarr *gpuarr_rows_of_entries(gpuarr_context *ctx, const gpuarr *offsets, int64_t entries)
{
    gpuarr *ended = gpuarr_zeros(ctx, GPUARR_I64, 1, (const int64_t[]){entries + 1});
    if (gpuarr_add_at(ended, gpuarr_slice_axis(offsets, 0, 1, GPUARR_NONE, 1), gpuarr_scalar_int(1),
                      0) != GPUARR_OK)
        return NULL;
    return gpuarr_cumsum(gpuarr_slice_axis(ended, 0, 0, entries, 1));
}

/* The sort is stable, so the entries of a column stay in the order of their rows. */
static gpuarr_sparsity *transpose(const gpuarr_sparsity *s)
{
    const gpuarr *origins =
        gpuarr_astype(gpuarr_argsort_axis(s->column_indices, 0), gpuarr_dtype_of(s->offsets));
    gpuarr_sparsity *transposed = gpuarr_sparsity_new(
        s->ctx, s->columns, s->rows, gpuarr_take(s->column_indices, origins),
        gpuarr_take(gpuarr_rows_of_entries(s->ctx, s->offsets, s->entries), origins));
    if (!transposed || (transposed->origins = gpuarr_keep(origins)))
        return transposed;
    gpuarr_sparsity_release(transposed);
    return NULL;
}

/* Threads that race each compute it, and all use the first to arrive. */
gpuarr_sparsity *gpuarr_sparsity_transposed(gpuarr_sparsity *sparsity)
{
    gpuarr_sparsity *known = sparsity->transposed;
    if (known)
        return known;
    gpuarr_sparsity *made = transpose(sparsity);
    if (!made || atomic_compare_exchange_strong(&sparsity->transposed, &known, made))
        return made;
    gpuarr_sparsity_release(made);
    return known;
}
