/* The functions of the language that sort, or that follow from sorting. */
#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/axes.h"
#include "expr/functions/words.h"

#define SORTING \
    "a, axis: any = -1, kind: any = None, *, stable: bool = None, descending: bool = False"
#define QUANTILES \
    "a: operand, q: operand, axis: axes = None, *, method: any = 'linear', keepdims: bool = False"

/* With `descending`, elements in the opposite order, but for NaN. Doing that twice undoes it. */
static gpuarr *turned(const gpuarr_call *call, gpuarr *a)
{
    if (!a || !call->args[4].truth)
        return a;
    return gpuarr_is_inexact(gpuarr_dtype_of(a)) ? gpuarr_neg(a) : gpuarr_invert(a);
}

/* There is one method, which is stable, so it serves for every kind. */
static gpuarr *sort_with(const gpuarr_call *call, gpuarr *(*sort)(const gpuarr *, int), gpuarr *a)
{
    static const char *const kinds[] = {"quicksort", "mergesort", "heapsort", "stable", NULL};
    if (!call->args[2].none && gpuarr_choose(call, 2, "kind", kinds) < 0)
        return NULL;
    if (call->args[1].term.kind == GPUARR_TERM_NONE)
        return sort(gpuarr_flat(turned(call, a)), 0);
    int64_t axis = 0;
    if (gpuarr_to_int64(&call->args[1].term, INT_MAX, &axis) != GPUARR_OK)
        return GPUARR_FAIL_NULL(gpuarr_failure(), "%s: axis: %s", call->function->name,
                                gpuarr_last_error());
    return sort(turned(call, a), (int)axis);
}

static gpuarr_term sort(const gpuarr_call *call)
{
    return gpuarr_array_term(turned(call, sort_with(call, gpuarr_sort_axis, call->args[0].array)));
}

static gpuarr_term argsort(const gpuarr_call *call)
{
    gpuarr *a = call->args[0].array;
    return gpuarr_array_term(
        sort_with(call, gpuarr_argsort_axis, gpuarr_ndim(a) == 0 ? gpuarr_flat(a) : a));
}

static gpuarr_term top_k(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    const int mode =
        gpuarr_choose(call, 3, "mode", (const char *const[]){"largest", "smallest", NULL});
    gpuarr *values = NULL, *indices = NULL;
    if (mode < 0 || gpuarr_top_k(args[0].array, args[1].integer, gpuarr_one_axis(&args[2]),
                                 mode == 0, &values, &indices) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    const gpuarr_term both[] = {gpuarr_array_term(values), gpuarr_array_term(indices)};
    return gpuarr_items_term(call->work, GPUARR_TERM_TUPLE, 2, both);
}

static gpuarr_term searchsorted(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    const int side = gpuarr_choose(call, 2, "side", (const char *const[]){"left", "right", NULL});
    if (side < 0)
        return GPUARR_FAILED_TERM;
    const gpuarr *sorted = args[0].array;
    if (!args[3].none && gpuarr_size(args[3].array) != gpuarr_size(sorted))
        return GPUARR_FAIL_TERM(
            GPUARR_ERROR_SHAPE, "searchsorted: sorter: expected shape %s, not %s",
            GPUARR_SHAPE_OF(sorted->node), GPUARR_SHAPE_OF(args[3].array->node));
    if (!args[3].none)
        sorted = gpuarr_named("searchsorted", gpuarr_take_along_axis(sorted, args[3].array, 0));
    return gpuarr_array_term(gpuarr_searchsorted(sorted, args[1].array, (gpuarr_side)side));
}

static gpuarr_term unique(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    if (!args[1].truth && !args[2].truth && !args[3].truth)
        return gpuarr_array_term(gpuarr_unique(args[0].array));
    gpuarr *all[4] = {NULL};
    const gpuarr_status status =
        args[1].truth || args[2].truth
            ? gpuarr_unique_all(args[0].array, &all[0], &all[1], &all[2], &all[3])
            : gpuarr_unique_counts(args[0].array, &all[0], &all[3]);
    if (status != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    gpuarr_term wanted[4];
    int count = 0;
    for (int i = 0; i < 4; i++)
        if (i == 0 || args[i].truth)
            wanted[count++] = gpuarr_array_term(all[i]);
    return gpuarr_items_term(call->work, GPUARR_TERM_TUPLE, count, wanted);
}

static gpuarr_term median(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    return gpuarr_array_term(
        gpuarr_median_axes(a, GPUARR_AXES_OF(a, call->args[1]), call->args[2].truth));
}

static gpuarr_term quantiles_with(const gpuarr_call *call,
                                  gpuarr *(*find)(const gpuarr *, const gpuarr *, int, const int *,
                                                  bool))
{
    const gpuarr_argument *args = call->args;
    if (gpuarr_choose(call, 3, "method", (const char *const[]){"linear", NULL}) < 0)
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(
        find(args[0].array, args[1].array, GPUARR_AXES_OF(args[0].array, args[2]), args[4].truth));
}

static gpuarr_term quantile(const gpuarr_call *call)
{
    return quantiles_with(call, gpuarr_quantile_axes);
}

static gpuarr_term percentile(const gpuarr_call *call)
{
    return quantiles_with(call, gpuarr_percentile_axes);
}

const gpuarr_function gpuarr_sort_functions[] = {
    {"sort", SORTING, sort, {0}},
    {"argsort", SORTING, argsort, {0}},
    {"top_k", "a, k: int, *, axis: int = -1, mode: any = 'largest'", top_k, {0}},
    {"searchsorted", "a, v, side: any = 'left', sorter = None", searchsorted, {0}},
    {"unique",
     "ar, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False",
     unique,
     {0}},
    {"median", "a, axis: axes = None, *, keepdims: bool = False", median, {0}},
    {"quantile", QUANTILES, quantile, {0}},
    {"percentile", QUANTILES, percentile, {0}},
    {0},
};
