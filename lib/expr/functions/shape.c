/* The functions of the language that rearrange an array, or say what it is. */
#include <gpuarr.h>

#include "expr/call.h"

static gpuarr_term reshape(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    return gpuarr_array_term(gpuarr_reshape(args[0].array, args[1].count, args[1].shape));
}

static gpuarr_term ravel(const gpuarr_call *call)
{
    const int64_t length = gpuarr_size(call->args[0].array);
    return gpuarr_array_term(gpuarr_reshape(call->args[0].array, 1, &length));
}

static gpuarr_term transpose(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_argument *axes = &call->args[1];
    return gpuarr_array_term(axes->none ? gpuarr_transpose(a)
                                        : gpuarr_transpose_axes(a, axes->count, axes->axes));
}

static gpuarr_term broadcast_to(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    return gpuarr_array_term(gpuarr_broadcast_to(args[0].array, args[1].count, args[1].shape));
}

static gpuarr_term shape(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    gpuarr_term extents[GPUARR_MAX_DIMS];
    for (int axis = 0; axis < gpuarr_ndim(a); axis++)
        extents[axis] = gpuarr_int_term(gpuarr_shape(a)[axis]);
    return gpuarr_items_term(call->work, GPUARR_TERM_TUPLE, gpuarr_ndim(a), extents);
}

static gpuarr_term ndim(const gpuarr_call *call)
{
    return gpuarr_int_term(gpuarr_ndim(call->args[0].array));
}

static gpuarr_term size(const gpuarr_call *call)
{
    return gpuarr_int_term(gpuarr_size(call->args[0].array));
}

static gpuarr_term len(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    if (gpuarr_ndim(a) == 0)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SHAPE, "len: a 0-d array has no length");
    return gpuarr_int_term(gpuarr_shape(a)[0]);
}

static gpuarr_term result_type(const gpuarr_call *call)
{
    return gpuarr_dtype_term(gpuarr_dtype_of(call->args[0].array));
}

const gpuarr_function gpuarr_shape_functions[] = {
    {"reshape", "a, shape: shape", reshape, {0}},
    {"ravel", "a", ravel, {0}},
    {"flatten", "a", ravel, {0}},
    {"transpose", "a, axes: axes = None", transpose, {0}},
    {"permute_dims", "a, axes: axes = None", transpose, {0}},
    {"broadcast_to", "array, shape: shape", broadcast_to, {0}},

    {"shape", "a", shape, {0}},
    {"ndim", "a", ndim, {0}},
    {"size", "a", size, {0}},
    {"len", "a", len, {0}},
    {"result_type", "a", result_type, {0}},
    {0},
};
