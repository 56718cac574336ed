/* Axes and values. */
#include "ops/check.h"

#include <inttypes.h>

gpuarr_status gpuarr_check_axis(const char *operation, const gpuarr_node *node, int *axis)
{
    if (*axis < -node->rank || *axis >= node->rank)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: axis %d is out of range for shape %s",
                           operation, *axis, GPUARR_SHAPE_OF(node));
    *axis += *axis < 0 ? node->rank : 0;
    return GPUARR_OK;
}

gpuarr_status gpuarr_check_axis_list(const char *operation, int count, const int *axes)
{
    if (count < 0 || (count > 0 && !axes))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %s", operation,
                           count < 0 ? "the number of axes is negative" : "the axes are NULL");
    return GPUARR_OK;
}

gpuarr_status gpuarr_check_axes(const char *operation, const gpuarr_node *node, int count,
                                const int *axes, uint32_t *mask)
{
    GPUARR_TRY(gpuarr_check_axis_list(operation, count, axes));
    *mask = 0;
    for (int i = 0; i < count; i++) {
        int axis = axes[i];
        GPUARR_TRY(gpuarr_check_axis(operation, node, &axis));
        if (*mask >> axis & 1)
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: axis %d is repeated", operation, axis);
        *mask |= UINT32_C(1) << axis;
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_check_fits(const char *operation, gpuarr_value value, gpuarr_dtype from,
                                gpuarr_dtype to)
{
    if (gpuarr_value_fits(value, from, to))
        return GPUARR_OK;
    if (gpuarr_is_complex(from))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: a complex number cannot be of type %s",
                           operation, gpuarr_dtypes[to].name);
    if (from == GPUARR_U64)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %" PRIu64 " is out of range for %s",
                           operation, value.u64, gpuarr_dtypes[to].name);
    if (gpuarr_is_float(from))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %.17g is out of range for %s", operation,
                           gpuarr_value_cast(value, from, GPUARR_F64).f64, gpuarr_dtypes[to].name);
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %" PRId64 " is out of range for %s", operation,
                       gpuarr_value_cast(value, from, GPUARR_I64).i64, gpuarr_dtypes[to].name);
}
