/* Medians and quantiles, which are read off the sorted elements with NumPy's arithmetic. */
#include <gpuarr.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/record.h"
#include "ops/compose.h"

/* The elements of each result, sorted along axis 0. The other axes are those of the results. */
static const gpuarr *sorted_over(const gpuarr *a, gpuarr_over over)
{
    const gpuarr_node *node = a->node;
    uint32_t reduced = 0;
    if (gpuarr_check_axes("sort", node, over.count, over.axes, &reduced) != GPUARR_OK)
        return NULL;
    int order[GPUARR_MAX_DIMS];
    int64_t shape[GPUARR_MAX_DIMS + 1], length = 1;
    int rank = 0, kept = 0, merged = node->rank - over.count;
    for (int axis = 0; axis < node->rank; axis++) {
        const bool is_reduced = reduced >> axis & 1;
        order[is_reduced ? merged++ : kept++] = axis;
        length *= is_reduced ? node->shape[axis] : 1;
        if (!is_reduced || over.keepdims)
            shape[rank++] = is_reduced ? 1 : node->shape[axis];
    }
    shape[rank++] = length;
    const gpuarr *rows = gpuarr_reshape(gpuarr_transpose_axes(a, node->rank, order), rank, shape);
    return gpuarr_moveaxis(gpuarr_sort_axis(rows, -1), -1, 0);
}

/* NaN sorts last, so one element tells whether a result has any. */
static const gpuarr *spread_nans(const gpuarr *sorted, const gpuarr *result)
{
    if (!gpuarr_is_inexact(sorted->node->dtype) || sorted->node->shape[0] == 0)
        return result;
    const gpuarr *last = gpuarr_slice_at(sorted, 0, -1);
    return gpuarr_where(gpuarr_not_equal(last, last), last, result);
}

static const gpuarr *median(const gpuarr *a, gpuarr_over over)
{
    const gpuarr *sorted = sorted_over(a, over);
    if (!sorted)
        return NULL;
    const int64_t length = sorted->node->shape[0];
    const gpuarr *middle = gpuarr_slice_axis(sorted, 0, (length - 1) / 2, length / 2 + 1, 1);
    return spread_nans(sorted, gpuarr_mean_axes(middle, 1, gpuarr_every_axis, false));
}

gpuarr *gpuarr_median(const gpuarr *a)
{
    return gpuarr_median_axes(a, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_median_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_compose_over("median", median, a, (gpuarr_over){naxes, axes, keepdims, 0});
}

/* Where each quantile lies among the sorted elements. One allocation holds the three arrays. */
typedef struct positions {
    int64_t *below, *above;
    char *weights; /* of the gap between those two, from the nearer; so negative if that is above */
} positions;

/* `scale` is what `q` has for the whole way. It is read into the end of the weights' room, where
 * each of its elements is passed before a weight overwrites it. */
static gpuarr_status locate(const positions *found, const gpuarr *q, double scale, int64_t length,
                            gpuarr_dtype dtype)
{
    const gpuarr_node *given = q->node;
    const size_t given_size = gpuarr_dtype_size(given->dtype), size = gpuarr_dtype_size(dtype);
    char *fractions = found->weights + (size_t)given->size * (sizeof(double) - given_size);
    GPUARR_TRY(gpuarr_to_host(q, fractions, (size_t)given->size * given_size));
    for (int64_t i = 0; i < given->size; i++) {
        gpuarr_value value = {0};
        memcpy(&value, fractions + (size_t)i * given_size, given_size);
        const double fraction = gpuarr_value_cast(value, given->dtype, GPUARR_F64).f64;
        if (!(fraction >= 0 && fraction <= scale))
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "q must be from 0 to %g, but is %.17g", scale,
                               fraction);
        const double position = (double)(length - 1) * (fraction / scale);
        const double past = position - floor(position);
        found->below[i] = (int64_t)position;
        found->above[i] = found->below[i] + (found->below[i] < length - 1);
        value = gpuarr_value_cast((gpuarr_value){.f64 = past < 0.5 ? past : past - 1}, GPUARR_F64,
                                  dtype);
        memcpy(found->weights + (size_t)i * size, &value, size);
    }
    return GPUARR_OK;
}

/* The sorted elements at an index for each of `q`. For just one they are a view. */
static const gpuarr *pick(const gpuarr *sorted, const gpuarr_node *q, const int64_t *indices)
{
    if (q->rank == 0)
        return gpuarr_slice_at(sorted, 0, indices[0]);
    return gpuarr_take_axis(
        sorted, gpuarr_from_host(sorted->node->ctx, indices, GPUARR_I64, q->rank, q->shape), 0);
}

static const gpuarr *interpolate(const gpuarr *sorted, const gpuarr *fractions, double scale,
                                 const positions *found, gpuarr_dtype dtype)
{
    const gpuarr_node *q = fractions->node;
    gpuarr_context *ctx = sorted->node->ctx;
    const int rank = q->rank + sorted->node->rank - 1;
    const bool is_empty = sorted->node->shape[0] == 0;
    int64_t shape[2 * GPUARR_MAX_DIMS];
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = axis < q->rank ? q->shape[axis]
                      : is_empty     ? sorted->node->shape[axis - q->rank + 1]
                                     : 1;
    if (is_empty)
        return gpuarr_full(ctx, NAN, dtype, rank, shape);

    const gpuarr *below = pick(sorted, q, found->below);
    const gpuarr *above = pick(sorted, q, found->above);
    if (!gpuarr_is_inexact(sorted->node->dtype)) {
        below = gpuarr_astype(below, dtype);
        above = gpuarr_astype(above, dtype);
    }
    const double slope = (double)(sorted->node->shape[0] - 1) / scale;
    const gpuarr_primitive primitive = {"quantile_weights", 1, &fractions, &slope,
                                        .detail_bytes = sizeof slope};
    gpuarr_primitive_begin();
    const gpuarr *weight =
        gpuarr_primitive_end(&primitive, gpuarr_from_host(ctx, found->weights, dtype, rank, shape));
    const gpuarr *nearer = gpuarr_where(gpuarr_less(weight, gpuarr_scalar(0)), above, below);
    return gpuarr_add(nearer, gpuarr_mul(gpuarr_sub(above, below), weight));
}

static const gpuarr *quantiles(const gpuarr *a, const gpuarr *q, double scale, gpuarr_over over)
{
    const gpuarr_dtype own = a->node->dtype, given = q->node->dtype;
    const bool is_complex = gpuarr_is_complex(own);
    if (is_complex || gpuarr_is_complex(given))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "expected real numbers, not %s",
                                gpuarr_dtype_name(is_complex ? own : given));
    const gpuarr *sorted = sorted_over(a, over);
    if (!sorted)
        return NULL;

    /* An integer quantile is the least or the greatest element, whose type it keeps. */
    const int64_t length = sorted->node->shape[0];
    const bool is_element = !gpuarr_is_inexact(given) && scale == 1 && length > 0;
    const gpuarr_dtype real = gpuarr_is_inexact(given) ? given : GPUARR_F64;
    const gpuarr_dtype dtype = (q->node->weak ? gpuarr_promote_weak : gpuarr_promote)(own, real);
    const size_t count = (size_t)q->node->size;
    int64_t *memory = gpuarr_calloc(count + 1, 2 * sizeof(int64_t) + sizeof(double));
    if (!memory)
        return NULL;
    const positions found = {memory, memory + count, (char *)(memory + 2 * count)};
    const gpuarr *result = NULL;
    if (locate(&found, q, scale, length, dtype) == GPUARR_OK)
        result = is_element ? pick(sorted, q->node, found.below)
                            : interpolate(sorted, q, scale, &found, dtype);
    free(memory);
    return spread_nans(sorted, result);
}

static gpuarr *compose(const char *operation, const gpuarr *a, const gpuarr *q, double scale,
                       gpuarr_over over)
{
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 2, (const gpuarr *[]){a, q});
    return scope ? gpuarr_compose_end(operation, scope, quantiles(a, q, scale, over)) : NULL;
}

gpuarr *gpuarr_quantile(const gpuarr *a, const gpuarr *q)
{
    return gpuarr_quantile_axes(a, q, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_quantile_axes(const gpuarr *a, const gpuarr *q, int naxes, const int *axes,
                             bool keepdims)
{
    return compose("quantile", a, q, 1, (gpuarr_over){naxes, axes, keepdims, 0});
}

gpuarr *gpuarr_percentile(const gpuarr *a, const gpuarr *q)
{
    return gpuarr_percentile_axes(a, q, gpuarr_ndim(a), gpuarr_every_axis, false);
}

gpuarr *gpuarr_percentile_axes(const gpuarr *a, const gpuarr *q, int naxes, const int *axes,
                               bool keepdims)
{
    return compose("percentile", a, q, 100, (gpuarr_over){naxes, axes, keepdims, 0});
}
