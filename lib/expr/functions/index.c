/* The functions of the language that index or count. Those that write in NumPy return the new
 * array.
 */
#include <gpuarr.h>

#include "expr/functions/axes.h"

static gpuarr_term take(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    return gpuarr_array_term(
        args[2].none ? gpuarr_take(args[0].array, args[1].array)
                     : gpuarr_take_axis(args[0].array, args[1].array, gpuarr_one_axis(&args[2])));
}

static gpuarr_term take_along_axis(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    return gpuarr_array_term(
        gpuarr_take_along_axis(args[0].array, args[1].array, gpuarr_one_axis(&args[2])));
}

const gpuarr_function gpuarr_index_functions[] = {
    {"take", "a, indices, axis: int = None", take, {0}},
    {"take_along_axis", "arr, indices, axis: int = -1", take_along_axis, {0}},
    {0},
};
