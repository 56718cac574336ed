/* The operations that take complex numbers apart, and put them together. */
#include <gpuarr/elementwise.h>

#include "ops/compose.h"
#include "ops/map.h"

gpuarr *gpuarr_complex(const gpuarr *real, const gpuarr *imag)
{
    return gpuarr_map_result("complex", GPUARR_OP_COMPLEX, false, (const gpuarr *[]){real, imag});
}

gpuarr *gpuarr_real(const gpuarr *a)
{
    return a ? gpuarr_result("real", gpuarr_map_part(a->node, false)) : GPUARR_PASS_NULL("real");
}

gpuarr *gpuarr_imag(const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL("imag");
    gpuarr *part = gpuarr_result("imag", gpuarr_map_part(a->node, true));
    return gpuarr_is_complex(a->node->dtype) ? part : gpuarr_without_slope(a, part);
}

gpuarr *gpuarr_conj(const gpuarr *a)
{
    return gpuarr_map_result("conj", GPUARR_OP_CONJ, false, &a);
}

/* `op` of the imaginary and the real part. */
static gpuarr *of_parts(const char *operation, gpuarr_op op, gpuarr_node *z, gpuarr_dtype dtype)
{
    if (gpuarr_check_shape(operation, dtype, z->rank, z->shape) != GPUARR_OK)
        return NULL;
    const gpuarr_map_call like = gpuarr_map_over(z, dtype);
    return gpuarr_result(
        operation, gpuarr_map_like(&like, op, gpuarr_map_part(z, true), gpuarr_node_retain(z)));
}

gpuarr *gpuarr_abs(const gpuarr *a)
{
    if (a && gpuarr_is_complex(a->node->dtype))
        return of_parts("abs", GPUARR_OP_HYPOT, a->node, gpuarr_part_dtype(a->node->dtype));
    return gpuarr_map_result("abs", GPUARR_OP_ABS, false, &a);
}

gpuarr *gpuarr_angle(const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL("angle");
    /* NumPy takes the imaginary part of a real array as a weak 0, which outranks only booleans. */
    const gpuarr_dtype part = gpuarr_promote_weak(gpuarr_part_dtype(a->node->dtype), GPUARR_I64);
    return of_parts("angle", GPUARR_OP_ARCTAN2, a->node, gpuarr_lift(part, GPUARR_KIND_FLOAT));
}
