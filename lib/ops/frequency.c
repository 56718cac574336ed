/* The frequencies of a transform's elements, and putting them in order. */
#include <gpuarr.h>

#include <inttypes.h>

#include "ops/compose.h"

/* With `is_half`, those of a real transform. */
static gpuarr *frequencies(const char *operation, gpuarr_context *ctx, int64_t length,
                           double spacing, gpuarr_dtype dtype, bool is_half)
{
    if (!ctx)
        return GPUARR_PASS_NULL(operation);
    if (length < 1)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "%s: the length must be at least 1, but is %" PRId64, operation,
                                length);
    if (spacing == 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: the spacing is 0", operation);
    if (gpuarr_check_shape(operation, dtype, 1, &length) != GPUARR_OK)
        return NULL;
    if (!gpuarr_is_float(dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "%s: the type must be a float, not %s",
                                operation, gpuarr_dtypes[dtype].name);
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 0, NULL);
    if (!scope)
        return NULL;
    const gpuarr *turns =
        gpuarr_arange_int(ctx, 0, is_half ? length / 2 + 1 : length, 1, GPUARR_I64);
    if (!is_half)
        turns = gpuarr_where(gpuarr_less(turns, gpuarr_scalar_int(length - length / 2)), turns,
                             gpuarr_sub(turns, gpuarr_scalar_int(length)));
    const gpuarr *result = gpuarr_mul(gpuarr_as(turns, gpuarr_computing_dtype(dtype)),
                                      gpuarr_scalar(1 / ((double)length * spacing)));
    return gpuarr_compose_end(operation, scope, gpuarr_as(result, dtype));
}

gpuarr *gpuarr_fftfreq(gpuarr_context *ctx, int64_t length, double spacing, gpuarr_dtype dtype)
{
    return frequencies("fftfreq", ctx, length, spacing, dtype, false);
}

gpuarr *gpuarr_rfftfreq(gpuarr_context *ctx, int64_t length, double spacing, gpuarr_dtype dtype)
{
    return frequencies("rfftfreq", ctx, length, spacing, dtype, true);
}

/* Rolls each axis by half of its extent, forwards or backwards as `sign` says. */
static gpuarr *shift(const char *operation, const gpuarr *a, int naxes, const int *axes, int sign)
{
    if (!a)
        return GPUARR_PASS_NULL(operation);
    if (gpuarr_check_axis_list(operation, naxes, axes) != GPUARR_OK)
        return NULL;
    int64_t shifts[GPUARR_MAX_DIMS] = {0};
    for (int i = 0; i < naxes; i++) {
        int axis = axes[i];
        if (gpuarr_check_axis(operation, a->node, &axis) != GPUARR_OK)
            return NULL;
        const int64_t extent = a->node->shape[axis];
        shifts[axis] = extent > 0 ? (shifts[axis] + sign * (extent / 2)) % extent : 0;
    }
    return gpuarr_named(operation, gpuarr_roll_axes(a, a->node->rank, gpuarr_every_axis, shifts));
}

gpuarr *gpuarr_fftshift(const gpuarr *a)
{
    return shift("fftshift", a, a ? a->node->rank : 0, gpuarr_every_axis, 1);
}

gpuarr *gpuarr_fftshift_axes(const gpuarr *a, int naxes, const int *axes)
{
    return shift("fftshift", a, naxes, axes, 1);
}

gpuarr *gpuarr_ifftshift(const gpuarr *a)
{
    return shift("ifftshift", a, a ? a->node->rank : 0, gpuarr_every_axis, -1);
}

gpuarr *gpuarr_ifftshift_axes(const gpuarr *a, int naxes, const int *axes)
{
    return shift("ifftshift", a, naxes, axes, -1);
}
