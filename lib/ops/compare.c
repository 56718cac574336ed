/* Whether two arrays are equal, or nearly so. */
#include <gpuarr.h>

#include "ops/compose.h"

static const gpuarr *or_both_nan(const gpuarr *same, const gpuarr *a, const gpuarr *b)
{
    return same ? gpuarr_logical_or(same, gpuarr_logical_and(gpuarr_isnan(a), gpuarr_isnan(b)))
                : NULL;
}

/* For a weak `b` this is weak too, so that float32 is compared in float32. */
static const gpuarr *tolerance_of(const gpuarr *b, double rtol, double atol)
{
    const gpuarr *tolerance =
        gpuarr_add(gpuarr_scalar(atol), gpuarr_mul(gpuarr_scalar(rtol), gpuarr_abs(b)));
    return tolerance && b->node->weak ? gpuarr_scalar(tolerance->node->value.f64) : tolerance;
}

static const gpuarr *with_fractions(const gpuarr *a)
{
    if (gpuarr_is_inexact(gpuarr_dtype_of(a)))
        return a;
    return a->node->weak ? gpuarr_mul(a, gpuarr_scalar(1)) : gpuarr_astype(a, GPUARR_F64);
}

static const gpuarr *isclose(const gpuarr *a, const gpuarr *b, double rtol, double atol,
                             bool equal_nan)
{
    b = with_fractions(b);
    const gpuarr *gap = gpuarr_abs(gpuarr_sub(a, b));
    if (!gap)
        return NULL;
    const gpuarr *near =
        gpuarr_logical_and(gpuarr_less_equal(gap, tolerance_of(b, rtol, atol)), gpuarr_isfinite(b));
    const gpuarr *close = gpuarr_logical_or(near, gpuarr_equal(a, b));
    return equal_nan ? or_both_nan(close, a, b) : close;
}

static const gpuarr *array_equal(const gpuarr *a, const gpuarr *b, bool equal_nan)
{
    const gpuarr_node *x = a->node;
    const gpuarr_node *y = b->node;
    if (!gpuarr_shape_equal(x->rank, x->shape, y->rank, y->shape))
        return gpuarr_zeros(gpuarr_context_or_default(x->ctx ? x->ctx : y->ctx), GPUARR_BOOL, 0,
                            NULL);
    const gpuarr *same = gpuarr_equal(a, b);
    return gpuarr_all(equal_nan ? or_both_nan(same, a, b) : same);
}

gpuarr *gpuarr_isclose(const gpuarr *a, const gpuarr *b, double rtol, double atol, bool equal_nan)
{
    gpuarr_scope *scope = gpuarr_compose_begin("isclose", 2, (const gpuarr *[]){a, b});
    if (!scope)
        return NULL;
    return gpuarr_compose_end("isclose", scope, isclose(a, b, rtol, atol, equal_nan));
}

gpuarr *gpuarr_allclose(const gpuarr *a, const gpuarr *b, double rtol, double atol, bool equal_nan)
{
    gpuarr_scope *scope = gpuarr_compose_begin("allclose", 2, (const gpuarr *[]){a, b});
    if (!scope)
        return NULL;
    return gpuarr_compose_end("allclose", scope, gpuarr_all(isclose(a, b, rtol, atol, equal_nan)));
}

gpuarr *gpuarr_array_equal(const gpuarr *a, const gpuarr *b, bool equal_nan)
{
    gpuarr_scope *scope = gpuarr_compose_begin("array_equal", 2, (const gpuarr *[]){a, b});
    if (!scope)
        return NULL;
    return gpuarr_compose_end("array_equal", scope, array_equal(a, b, equal_nan));
}
