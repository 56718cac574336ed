/* The functions of the language that sort, or that follow from sorting. */
#include <gpuarr.h>

#include "expr/functions/axes.h"

static gpuarr_term sort(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    return gpuarr_array_term((call->function->name[0] == 's'
                                  ? gpuarr_sort_axis
                                  : gpuarr_argsort_axis)(a, gpuarr_one_axis(&call->args[1])));
}

const gpuarr_function gpuarr_sort_functions[] = {
    {"sort", "a, axis: int = -1", sort, {0}},
    {"argsort", "a, axis: int = -1", sort, {0}},
    {0},
};
