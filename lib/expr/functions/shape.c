/* The functions of the language that rearrange an array, or say what it is. */
#include <gpuarr.h>

#include "expr/functions/arguments.h"

static gpuarr_term reshape(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_reshape(args[0].array, args[1].count, args[1].shape));
}

static gpuarr_term copy(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    return gpuarr_array_term(gpuarr_astype(a, gpuarr_dtype_of(a)));
}

static gpuarr_term ascontiguousarray(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_dtype dtype = gpuarr_dtype_or(&call->args[1], gpuarr_dtype_of(a));
    return gpuarr_array_term(gpuarr_astype(gpuarr_ndim(a) > 0 ? a : gpuarr_flat(a), dtype));
}

static gpuarr_term transpose(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_call_argument *axes = &call->args[1];
    return gpuarr_array_term(axes->none ? gpuarr_transpose(a)
                                        : gpuarr_transpose_axes(a, axes->count, axes->axes));
}

static gpuarr_term swapaxes(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(
        gpuarr_swapaxes(args[0].array, gpuarr_one_axis(&args[1]), gpuarr_one_axis(&args[2])));
}

static gpuarr_term moveaxis(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    if (args[1].count != args[2].count)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT,
                                "moveaxis: the source has %d axes, but the destination has %d",
                                args[1].count, args[2].count);
    return gpuarr_array_term(
        gpuarr_moveaxis_axes(args[0].array, args[1].count, args[1].axes, args[2].axes));
}

static gpuarr_term squeeze(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_call_argument *axis = &call->args[1];
    return gpuarr_array_term(axis->none ? gpuarr_squeeze(a)
                                        : gpuarr_squeeze_axes(a, axis->count, axis->axes));
}

static gpuarr_term expand_dims(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_expand_dims_axes(args[0].array, args[1].count, args[1].axes));
}

static gpuarr_term flip(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_call_argument *axis = &call->args[1];
    return gpuarr_array_term(axis->none ? gpuarr_flip(a)
                                        : gpuarr_flip_axes(a, axis->count, axis->axes));
}

static gpuarr_term diagonal(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_diagonal(args[0].array, args[1].integer,
                                             gpuarr_one_axis(&args[2]), gpuarr_one_axis(&args[3])));
}

static gpuarr_term broadcast_to(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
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
    const gpuarr *a = call->args[0].array;
    uint32_t mask = 0;
    if (gpuarr_check_axes("size", a->node, GPUARR_AXES_OF(a, call->args[1]), &mask) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    int64_t count = 1;
    for (int axis = 0; axis < gpuarr_ndim(a); axis++)
        count *= mask >> axis & 1 ? gpuarr_shape(a)[axis] : 1;
    return gpuarr_int_term(count);
}

static gpuarr_term len(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    if (gpuarr_ndim(a) == 0)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SHAPE, "len: a 0-d array has no length");
    return gpuarr_int_term(gpuarr_shape(a)[0]);
}

const gpuarr_function gpuarr_shape_functions[] = {
    {"reshape", "a, shape: shape", reshape, {0}},
    {"ravel", "a", gpuarr_apply_unary, {.unary = gpuarr_flat}},
    {"flatten", "a", gpuarr_apply_unary, {.unary = gpuarr_flat}},
    {"copy", "a", copy, {0}},
    {"ascontiguousarray", "a, dtype: dtype = None", ascontiguousarray, {0}},
    {"transpose", "a, axes: axes = None", transpose, {0}},
    {"permute_dims", "a, axes: axes = None", transpose, {0}},
    {"swapaxes", "a, axis1: int, axis2: int", swapaxes, {0}},
    {"moveaxis", "a, source: axes, destination: axes", moveaxis, {0}},
    {"squeeze", "a, axis: axes = None", squeeze, {0}},
    {"expand_dims", "a, axis: axes", expand_dims, {0}},
    {"flip", "m, axis: axes = None", flip, {0}},
    {"diagonal", "a, offset: int = 0, axis1: int = 0, axis2: int = 1", diagonal, {0}},
    {"broadcast_to", "array, shape: shape", broadcast_to, {0}},

    {"shape", "a", shape, {0}},
    {"ndim", "a", ndim, {0}},
    {"size", "a, axis: axes = None", size, {0}},
    {"len", "a", len, {0}},
    {0},
};
