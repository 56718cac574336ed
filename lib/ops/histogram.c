/* Counting into bins, which is an add to a table of zeros; and the edges of equal bins. */
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "graph/access.h"
#include "graph/record.h"
#include "ops/compose.h"
#include "ops/selection.h"

/* The steps here leave it to gpuarr_compose_end to put the operation's name in their errors. */

static gpuarr_context *context_of(const gpuarr *a, const gpuarr *b, const gpuarr *c)
{
    gpuarr_context *ctx = a->node->ctx;
    ctx = ctx || !b ? ctx : b->node->ctx;
    return gpuarr_context_or_default(ctx || !c ? ctx : c->node->ctx);
}

/* Without `edges`, `samples` are the numbers of their bins. Without `weights`, each counts 1. */
static gpuarr *tally(const char *operation, int64_t bins, const gpuarr *samples,
                     const gpuarr *edges, const gpuarr *weights)
{
    gpuarr *table = gpuarr_zeros(context_of(samples, edges, weights),
                                 weights ? weights->node->dtype : GPUARR_I64, 1, &bins);
    if (!table || bins == 0)
        return table;
    gpuarr_selector s;
    const bool has_failed = gpuarr_selector_init(&s, operation, 1, (const gpuarr *[]){table}) ||
                            (edges ? gpuarr_select_bins(&s, samples->node)
                                   : gpuarr_select_on_axis(&s, samples->node, 0));
    gpuarr_node *node =
        has_failed ? NULL
                   : gpuarr_scatter_node(&s, GPUARR_INDEXING_ADD, weights ? weights->node : NULL,
                                         edges ? edges->node : NULL);
    gpuarr_selector_release(&s);
    return has_failed ? NULL : gpuarr_result(operation, node);
}

static gpuarr_status check_weights(const gpuarr *a, const gpuarr *weights)
{
    if (!weights || gpuarr_shape_equal(a->node->rank, a->node->shape, weights->node->rank,
                                       weights->node->shape))
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "the weights have shape %s, but the array has %s",
                       GPUARR_SHAPE_OF(weights->node), GPUARR_SHAPE_OF(a->node));
}

static gpuarr_status check_real(const gpuarr *a, const char *what)
{
    if (!a || !gpuarr_is_complex(a->node->dtype))
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_TYPE, "expected %s that are real, not %s", what,
                       gpuarr_dtypes[a->node->dtype].name);
}

/* The least and the largest element, from one pass. `a` is stored, for it will be read again. */
static gpuarr_status find_range(const gpuarr *a, double *low, double *high)
{
    const gpuarr *const ends[] = {gpuarr_min(a), gpuarr_max(a)};
    if (gpuarr_node_source(a->node)->kind != GPUARR_NODE_CONSTANT)
        GPUARR_TRY(gpuarr_eval(a));
    GPUARR_TRY(gpuarr_eval_many(2, ends));
    GPUARR_TRY(gpuarr_item(ends[0], low));
    return gpuarr_item(ends[1], high);
}

static const gpuarr *bincount(const gpuarr *a, const gpuarr *weights, int64_t minlength)
{
    if (gpuarr_ndim(a) != 1)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "expected a 1-d array, not one of shape %s",
                                GPUARR_SHAPE_OF(a->node));
    if (gpuarr_is_inexact(a->node->dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "expected integers, not %s",
                                gpuarr_dtypes[a->node->dtype].name);
    if (minlength < 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "minlength, %" PRId64 ", is negative",
                                minlength);
    double low = 0, high = -1;
    if (check_weights(a, weights) || check_real(weights, "weights") ||
        (gpuarr_size(a) > 0 && find_range(a, &low, &high)))
        return NULL;
    if (low < 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "an element, %.0f, is negative", low);
    if (high >= 0x1p53)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_LIMIT, "an element, about %.0f, needs too many bins",
                                high);
    if (weights && !(weights = gpuarr_as(weights, GPUARR_F64)))
        return NULL;
    return tally("bincount", gpuarr_most((int64_t)high + 1, minlength), a, NULL, weights);
}

gpuarr *gpuarr_bincount(const gpuarr *a, int64_t minlength)
{
    gpuarr_scope *scope = gpuarr_compose_begin("bincount", 1, &a);
    return scope ? gpuarr_compose_end("bincount", scope, bincount(a, NULL, minlength)) : NULL;
}

gpuarr *gpuarr_bincount_weighted(const gpuarr *a, const gpuarr *weights, int64_t minlength)
{
    gpuarr_scope *scope = gpuarr_compose_begin("bincount", 2, (const gpuarr *[]){a, weights});
    return scope ? gpuarr_compose_end("bincount", scope, bincount(a, weights, minlength)) : NULL;
}

/* Histograms */

/* One of four types, in which elements and edges compare as they do in their common type. */
static gpuarr_dtype comparing_dtype(gpuarr_dtype a, gpuarr_dtype edges)
{
    const gpuarr_dtype common = gpuarr_computing_dtype(gpuarr_promote(a, edges));
    return gpuarr_is_inexact(common) || common == GPUARR_U64 ? common : GPUARR_I64;
}

static gpuarr_value edge_at(const void *edges, size_t i, gpuarr_dtype dtype)
{
    gpuarr_value edge = {0};
    memcpy(&edge, (const char *)edges + i * gpuarr_dtype_size(dtype), gpuarr_dtype_size(dtype));
    return edge;
}

/* There may be a million edges, so the usual types avoid the general cast, here and below. */
static double real_edge_at(const void *edges, size_t i, gpuarr_dtype dtype)
{
    return dtype == GPUARR_F64 ? ((const double *)edges)[i]
           : dtype == GPUARR_F32
               ? ((const float *)edges)[i]
               : gpuarr_value_cast(edge_at(edges, i, dtype), dtype, GPUARR_F64).f64;
}

static bool follows_in_order(const void *edges, size_t i, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_U64)
        return ((const uint64_t *)edges)[i - 1] <= ((const uint64_t *)edges)[i];
    if (dtype == GPUARR_I64)
        return ((const int64_t *)edges)[i - 1] <= ((const int64_t *)edges)[i];
    return real_edge_at(edges, i - 1, dtype) <= real_edge_at(edges, i, dtype);
}

/* Edges are few, and are usually on the host, where this waits for nothing. */
static gpuarr_status check_edges(const gpuarr *edges)
{
    if (gpuarr_ndim(edges) != 1)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "expected 1-d edges, not shape %s",
                           GPUARR_SHAPE_OF(edges->node));
    const gpuarr_dtype dtype = edges->node->dtype;
    const size_t count = (size_t)gpuarr_size(edges), bytes = (size_t)gpuarr_nbytes(edges);
    char *data = gpuarr_malloc(bytes + 1);
    gpuarr_status status = data ? gpuarr_to_host(edges, data, bytes) : gpuarr_failure();
    for (size_t i = 1; data && status == GPUARR_OK && i < count; i++)
        if (!follows_in_order(data, i, dtype))
            status = GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                                 "the edges must not fall, but %zu is %g and the next is %g", i - 1,
                                 real_edge_at(data, i - 1, dtype), real_edge_at(data, i, dtype));
    free(data);
    return status;
}

static const gpuarr *histogram(const gpuarr *a, const gpuarr *edges, const gpuarr *weights)
{
    if (check_real(a, "elements") || check_real(edges, "edges") || check_weights(a, weights) ||
        check_edges(edges))
        return NULL;
    const int64_t bins = gpuarr_most(gpuarr_size(edges) - 1, 0);
    edges = gpuarr_as(edges, comparing_dtype(a->node->dtype, edges->node->dtype));
    a = edges ? gpuarr_as(a, gpuarr_computing_dtype(a->node->dtype)) : NULL;
    if (!a)
        return NULL;
    const gpuarr_primitive primitive = {"histogram", 3,
                                        .inputs = (const gpuarr *[]){a, edges, weights}};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&primitive, tally("histogram", bins, a, edges, weights));
}

gpuarr *gpuarr_histogram(const gpuarr *a, const gpuarr *edges)
{
    gpuarr_scope *scope = gpuarr_compose_begin("histogram", 2, (const gpuarr *[]){a, edges});
    return scope ? gpuarr_compose_end("histogram", scope, histogram(a, edges, NULL)) : NULL;
}

gpuarr *gpuarr_histogram_weighted(const gpuarr *a, const gpuarr *edges, const gpuarr *weights)
{
    gpuarr_scope *scope =
        gpuarr_compose_begin("histogram", 3, (const gpuarr *[]){a, edges, weights});
    return scope ? gpuarr_compose_end("histogram", scope, histogram(a, edges, weights)) : NULL;
}

/* Equal bins */

static gpuarr_value as_half(double x)
{
    return gpuarr_value_cast((gpuarr_value){.f64 = x}, GPUARR_F64, GPUARR_F16);
}

/* gpuarr_rounded_to, where the loop over the edges can inline it. */
static double rounded(double x, gpuarr_dtype dtype)
{
    return dtype == GPUARR_F64   ? x
           : dtype == GPUARR_F32 ? (float)x
                                 : gpuarr_value_cast(as_half(x), dtype, GPUARR_F64).f64;
}

static void set_edge(void *edges, int64_t i, double edge, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_F64)
        ((double *)edges)[i] = edge;
    else if (dtype == GPUARR_F32)
        ((float *)edges)[i] = (float)edge;
    else
        ((uint16_t *)edges)[i] = as_half(edge).f16;
}

static gpuarr_dtype edge_dtype(const gpuarr *a)
{
    return gpuarr_is_float(a->node->dtype) ? a->node->dtype : GPUARR_F64;
}

/* These are the steps of NumPy's linspace, each rounded to `working`, since an element on an edge
 * has to fall on the same side of it. They are taken here, where the result can be checked. */
static const gpuarr *even_edges(const gpuarr *a, int64_t bins, double low, double high,
                                gpuarr_dtype working)
{
    if (!(isfinite(low) && isfinite(high) && low <= high))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the range from %g to %g %s", low, high,
                                low > high ? "runs backwards" : "is not finite");
    const double margin = low == high ? 0.5 : 0;
    const double first = rounded(low - margin, working), last = rounded(high + margin, working);
    const double step =
        rounded(rounded(last - first, working) / rounded((double)bins, working), working);
    const gpuarr_dtype dtype = edge_dtype(a);
    void *data = NULL;
    const gpuarr *edges = gpuarr_new_on_host("edges", context_of(a, NULL, NULL), dtype, 1,
                                             (const int64_t[]){bins + 1}, &data);
    double before = -INFINITY;
    for (int64_t i = 0; edges && i <= bins; i++) {
        const double along = rounded(rounded((double)i, working) * step, working);
        const double edge = rounded(i < bins ? rounded(along + first, working) : last, dtype);
        if (!(edge > before && isfinite(edge)))
            return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                    "%s cannot cut the range from %g to %g into %" PRId64 " bins",
                                    gpuarr_dtypes[dtype].name, first, last, bins);
        set_edge(data, i, edge, dtype);
        before = edge;
    }
    return edges;
}

static gpuarr_status check_bins(const gpuarr *a, int64_t bins)
{
    if (bins < 1 || bins == INT64_MAX)
        return GPUARR_FAIL(bins < 1 ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                           "there cannot be %" PRId64 " bins", bins);
    return check_real(a, "elements");
}

gpuarr *gpuarr_histogram_bin_edges(const gpuarr *a, int64_t bins)
{
    gpuarr_scope *scope = gpuarr_compose_begin("histogram_bin_edges", 1, &a);
    if (!scope)
        return NULL;
    gpuarr_primitive_begin();
    double low = 0, high = 1;
    const bool is_empty = gpuarr_size(a) == 0;
    const bool has_failed = check_bins(a, bins) || (!is_empty && find_range(a, &low, &high));
    const gpuarr *edges =
        has_failed ? NULL : even_edges(a, bins, low, high, is_empty ? GPUARR_F64 : edge_dtype(a));
    return gpuarr_primitive_end(&(gpuarr_primitive){"histogram_bin_edges", 1, .inputs = &a},
                                gpuarr_compose_end("histogram_bin_edges", scope, edges));
}

gpuarr *gpuarr_histogram_bin_edges_between(const gpuarr *a, int64_t bins, double low, double high)
{
    gpuarr_scope *scope = gpuarr_compose_begin("histogram_bin_edges", 1, &a);
    if (!scope)
        return NULL;
    return gpuarr_compose_end("histogram_bin_edges", scope,
                              check_bins(a, bins) ? NULL
                                                  : even_edges(a, bins, low, high, GPUARR_F64));
}
