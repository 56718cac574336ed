/* The distinct elements of an array, which are the starts of the runs in its sorted elements. */
#include <gpuarr.h>

#include "ops/several.h"

static gpuarr *but_first(const gpuarr *a)
{
    return gpuarr_slice_axis(a, 0, 1, GPUARR_NONE, 1);
}

static gpuarr *but_last(const gpuarr *a)
{
    return gpuarr_slice_axis(a, 0, GPUARR_NONE, -1, 1);
}

/* Where the runs of equal elements start. NaNs are last, so none starts after a NaN. */
static gpuarr *starts_of_runs(const gpuarr *sorted)
{
    if (!sorted || sorted->node->size == 0)
        return gpuarr_flatnonzero(sorted);
    const gpuarr *before = but_last(sorted);
    const gpuarr *const parts[] = {
        gpuarr_ones(sorted->node->ctx, GPUARR_BOOL, 1, (const int64_t[]){1}),
        gpuarr_logical_and(gpuarr_not_equal(but_first(sorted), before),
                           gpuarr_equal(before, before))};
    return gpuarr_flatnonzero(gpuarr_concatenate(2, parts, 0));
}

static gpuarr *lengths_of_runs(const gpuarr *starts, int64_t size)
{
    if (!starts)
        return NULL;
    const gpuarr *const parts[] = {
        starts, gpuarr_full_int(starts->node->ctx, size, GPUARR_I64, 1, (const int64_t[]){1})};
    return gpuarr_sub(but_first(gpuarr_concatenate(2, parts, 0)), starts);
}

gpuarr *gpuarr_unique(const gpuarr *a)
{
    gpuarr_scope *scope = gpuarr_compose_begin("unique", 1, &a);
    if (!scope)
        return NULL;
    const gpuarr *sorted = gpuarr_sort_axis(gpuarr_flat(a), 0);
    return gpuarr_compose_end("unique", scope, gpuarr_take(sorted, starts_of_runs(sorted)));
}

static gpuarr_scope *begin(const gpuarr *a, int count, gpuarr **const *outputs)
{
    if (a && gpuarr_check_outputs("unique", count, outputs) != GPUARR_OK)
        return NULL;
    return gpuarr_compose_begin("unique", 1, &a);
}

gpuarr_status gpuarr_unique_counts(const gpuarr *a, gpuarr **values, gpuarr **counts)
{
    gpuarr **const outputs[] = {values, counts};
    gpuarr_scope *scope = begin(a, 2, outputs);
    if (!scope)
        return gpuarr_failure();
    const gpuarr *sorted = gpuarr_sort_axis(gpuarr_flat(a), 0);
    const gpuarr *starts = starts_of_runs(sorted);
    const gpuarr *const results[] = {gpuarr_take(sorted, starts),
                                     lengths_of_runs(starts, a->node->size)};
    return gpuarr_compose_end_all("unique", scope, 2, results, outputs);
}

gpuarr_status gpuarr_unique_all(const gpuarr *a, gpuarr **values, gpuarr **indices,
                                gpuarr **inverse, gpuarr **counts)
{
    gpuarr **const outputs[] = {values, indices, inverse, counts};
    gpuarr_scope *scope = begin(a, 4, outputs);
    if (!scope)
        return gpuarr_failure();
    const gpuarr *flat = gpuarr_flat(a);
    const gpuarr *order = gpuarr_argsort_axis(flat, 0);
    const gpuarr *sorted = gpuarr_take(flat, order);
    const gpuarr *starts = starts_of_runs(sorted);
    const gpuarr *distinct = gpuarr_take(sorted, starts);

    /* The last is left out of the search, as it may stand for complex NaNs that sort after it. */
    const gpuarr *const results[] = {distinct, gpuarr_take(order, starts),
                                     gpuarr_searchsorted(but_last(distinct), a, GPUARR_SIDE_LEFT),
                                     lengths_of_runs(starts, a->node->size)};
    return gpuarr_compose_end_all("unique", scope, 4, results, outputs);
}
