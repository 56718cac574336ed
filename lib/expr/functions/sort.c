/* The functions of the language that sort, or that follow from sorting. */
#include <gpuarr.h>

#include "expr/functions/arguments.h"

#define SORTING \
    "a, axis: int | None = -1, kind: any = None, *, stable: bool = None, descending: bool = False"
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
    if (gpuarr_choose(call, 2, "kind", kinds) < 0)
        return NULL;
    const gpuarr_call_argument *axis = &call->args[1];
    return sort(gpuarr_flat_if_none(turned(call, a), axis), gpuarr_one_axis(axis));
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
    const gpuarr_call_argument *args = call->args;
    const int mode =
        gpuarr_choose(call, 3, "mode", (const char *const[]){"largest", "smallest", NULL});
    gpuarr *both[2] = {NULL};
    if (mode < 0 || gpuarr_top_k(args[0].array, args[1].integer, gpuarr_one_axis(&args[2]),
                                 mode == 0, &both[0], &both[1]) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    return gpuarr_arrays_term(call->work, 2, both);
}

static gpuarr_term searchsorted(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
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
    const gpuarr_call_argument *args = call->args;
    if (!args[1].truth && !args[2].truth && !args[3].truth)
        return gpuarr_array_term(gpuarr_unique(args[0].array));
    gpuarr *all[4] = {NULL};
    const gpuarr_status status =
        args[1].truth || args[2].truth
            ? gpuarr_unique_all(args[0].array, &all[0], &all[1], &all[2], &all[3])
            : gpuarr_unique_counts(args[0].array, &all[0], &all[3]);
    if (status != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    int count = 1;
    for (int i = 1; i < 4; i++)
        if (args[i].truth)
            all[count++] = all[i];
    return gpuarr_arrays_term(call->work, count, all);
}

static gpuarr_term quantiles_with(const gpuarr_call *call,
                                  gpuarr *(*find)(const gpuarr *, const gpuarr *, int, const int *,
                                                  bool))
{
    const gpuarr_call_argument *args = call->args;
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
    {"quantile", QUANTILES, quantile, {0}},
    {"percentile", QUANTILES, percentile, {0}},
    {0},
};
