/* The convolutional and pooling layers of a network. */
#include <gpuarr.h>
#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "ops/windows.h"

static const int64_t ones[] = {1, 1};

/* A call's arguments, for the rows and then the columns. */
typedef struct geometry {
    const char *operation;
    const int64_t *window, *stride, *padding, *dilation;
    bool is_pooling, ceil_mode;
} geometry;

static gpuarr_status check_pair(const geometry *g, const char *name, const int64_t *pair,
                                int64_t least)
{
    if (!pair)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the %s is NULL", g->operation, name);
    const bool may_be_same = least == 0 && !g->is_pooling;
    for (int axis = 0; axis < 2; axis++)
        if ((pair[axis] < least || pair[axis] > INT32_MAX) &&
            !(may_be_same && pair[axis] == GPUARR_PADDING_SAME))
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "%s: the %s must be from %" PRId64 " to %" PRId32 ", but is %s",
                               g->operation, name, least, INT32_MAX,
                               gpuarr_shape_text(2, pair).text);
    return GPUARR_OK;
}

static gpuarr_status check_geometry(const geometry *g)
{
    GPUARR_TRY(check_pair(g, "window", g->window, 1));
    GPUARR_TRY(check_pair(g, "stride", g->stride, 1));
    GPUARR_TRY(check_pair(g, "padding", g->padding, 0));
    GPUARR_TRY(check_pair(g, "dilation", g->dilation, 1));
    if (g->window[0] * g->window[1] > INT32_MAX)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "%s: a window of %s has more than %" PRId32 " taps", g->operation,
                           gpuarr_shape_text(2, g->window).text, INT32_MAX);
    for (int axis = 0; axis < 2; axis++) {
        if (g->padding[axis] == GPUARR_PADDING_SAME && g->stride[axis] != 1)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "%s: padding to the same size needs a stride of 1, not %s",
                               g->operation, gpuarr_shape_text(2, g->stride).text);
        if (g->is_pooling && g->padding[axis] > g->window[axis] / 2)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "%s: the padding %s is more than half of the window %s",
                               g->operation, gpuarr_shape_text(2, g->padding).text,
                               gpuarr_shape_text(2, g->window).text);
    }
    return GPUARR_OK;
}

/* It has no windows if none fits. */
static gpuarr_slide slide_along(const geometry *g, int axis, int64_t pixels)
{
    gpuarr_slide s = {pixels,          pixels, g->window[axis], g->stride[axis], g->dilation[axis],
                      g->padding[axis]};
    const int64_t reach = (s.taps - 1) * s.dilation;
    if (s.padding == GPUARR_PADDING_SAME) {
        s.padding = reach / 2;
        return s;
    }
    const int64_t slack = pixels + 2 * s.padding - reach - 1 + (g->ceil_mode ? s.stride - 1 : 0);
    s.windows = slack < 0 ? 0 : slack / s.stride + 1;
    if (g->ceil_mode && (s.windows - 1) * s.stride >= pixels + s.padding)
        s.windows--;
    return s;
}

/* Fills in the request's axes for images with at least two. */
static gpuarr_status lay_out(const geometry *g, const gpuarr_node *images, gpuarr_convolution *r)
{
    GPUARR_TRY(check_geometry(g));
    GPUARR_TRY(gpuarr_check_shape(g->operation, GPUARR_F64, images->rank, images->shape));
    const int64_t *plane = images->shape + images->rank - 2;
    if (plane[0] == 0 || plane[1] == 0)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: images of shape %s have no pixels",
                           g->operation, GPUARR_SHAPE_OF(images));
    r->y = slide_along(g, 0, plane[0]);
    r->x = slide_along(g, 1, plane[1]);
    if (r->y.windows == 0 || r->x.windows == 0)
        return GPUARR_FAIL(
            GPUARR_ERROR_SHAPE,
            "%s: a window of %s with dilation %s does not fit in %s pixels with padding %s",
            g->operation, gpuarr_shape_text(2, g->window).text,
            gpuarr_shape_text(2, g->dilation).text, gpuarr_shape_text(2, plane).text,
            gpuarr_shape_text(2, (const int64_t[]){r->y.padding, r->x.padding}).text);
    return GPUARR_OK;
}

static const gpuarr *as_batch(const gpuarr *images, const gpuarr_convolution *r)
{
    return gpuarr_reshape(images, 4,
                          (const int64_t[]){r->images, r->channels, r->y.pixels, r->x.pixels});
}

static gpuarr_status check_layer(const gpuarr_node *images, const gpuarr_node *weights,
                                 int64_t groups)
{
    if (images->rank < 3 || images->rank > 4 || weights->rank != 4)
        return GPUARR_FAIL(
            GPUARR_ERROR_SHAPE,
            "conv2d: expected 3-d or 4-d images and 4-d weights, not shapes %s and %s",
            GPUARR_SHAPE_OF(images), GPUARR_SHAPE_OF(weights));
    const int64_t channels = images->shape[images->rank - 3], filters = weights->shape[0];
    if (groups < 1 || channels % groups != 0 || filters % groups != 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "conv2d: %" PRId64 " groups cannot share %" PRId64
                           " channels and %" PRId64 " filters equally",
                           groups, channels, filters);
    if (weights->shape[1] != channels / groups)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "conv2d: weights of shape %s take %" PRId64
                           " channels, but images of shape %s have %" PRId64 "%s",
                           GPUARR_SHAPE_OF(weights), weights->shape[1], GPUARR_SHAPE_OF(images),
                           channels / groups, groups > 1 ? " in each group" : "");
    return GPUARR_OK;
}

static const gpuarr *layer_parts(const gpuarr *images, const gpuarr *weights, const void *request)
{
    return gpuarr_windows(request, images, weights);
}

static const gpuarr *conv2d(geometry g, const gpuarr *images, const gpuarr *weights, int64_t groups)
{
    const gpuarr_node *x = images->node, *w = weights->node;
    if (check_layer(x, w, groups) != GPUARR_OK)
        return NULL;
    g.window = w->shape + 2;
    gpuarr_convolution r = {GPUARR_WINDOW_LAYER, .images = x->rank == 4 ? x->shape[0] : 1,
                            .channels = x->shape[x->rank - 3], .filters = w->shape[0],
                            .groups = groups};
    if (lay_out(&g, x, &r) != GPUARR_OK)
        return NULL;
    const gpuarr *results = gpuarr_apply_bilinear(layer_parts, as_batch(images, &r), weights, &r);
    return x->rank == 4 ? results : gpuarr_slice_at(results, 0, 0);
}

gpuarr *gpuarr_conv2d(const gpuarr *images, const gpuarr *weights, const int64_t stride[2],
                      const int64_t padding[2], const int64_t dilation[2], int64_t groups)
{
    const geometry g = {"conv2d", .stride = stride, .padding = padding, .dilation = dilation};
    gpuarr_scope *scope = gpuarr_compose_begin(g.operation, 2, (const gpuarr *[]){images, weights});
    return scope ? gpuarr_compose_end(g.operation, scope, conv2d(g, images, weights, groups))
                 : NULL;
}

/* All the planes are channels of one image. */
static gpuarr_status lay_out_pooling(const geometry *g, const gpuarr_node *images,
                                     gpuarr_convolution *r)
{
    if (images->rank < 2)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: expected at least two axes, not shape %s",
                           g->operation, GPUARR_SHAPE_OF(images));
    r->images = 1;
    r->channels = gpuarr_shape_size(images->rank - 2, images->shape);
    return lay_out(g, images, r);
}

/* Leaves out the taps that are in the padding for every window, which may be nearly all. */
static gpuarr_slide trimmed(gpuarr_slide s)
{
    const int64_t first = gpuarr_most(s.padding - (s.windows - 1) * s.stride, 0) / s.dilation;
    const int64_t end = gpuarr_least(gpuarr_div_up(s.padding + s.pixels, s.dilation), s.taps);
    s.taps = end - first;
    s.padding -= first * s.dilation;
    return s;
}

/* For a type that back ends work in. */
static const gpuarr *pool(gpuarr_convolution r, const gpuarr *images)
{
    if (!images)
        return NULL;
    r.y = trimmed(r.y);
    r.x = trimmed(r.x);
    const int rank = images->node->rank;
    int64_t shape[GPUARR_MAX_DIMS];
    memcpy(shape, images->node->shape, (size_t)rank * sizeof *shape);
    shape[rank - 2] = r.y.windows;
    shape[rank - 1] = r.x.windows;
    return gpuarr_reshape(gpuarr_windows(&r, as_batch(images, &r), NULL), rank, shape);
}

/* Unsigned integers with the top bit flipped are in the order of signed ones. */
static const gpuarr *reordered(const gpuarr *a, gpuarr_dtype dtype)
{
    if (dtype != GPUARR_U32 && dtype != GPUARR_U64)
        return a;
    return gpuarr_bitwise_xor(a, gpuarr_scalar_int(dtype == GPUARR_U32 ? INT32_MIN : INT64_MIN));
}

static const gpuarr *max_pool(const geometry *g, const gpuarr *images)
{
    const gpuarr_dtype dtype = images->node->dtype;
    gpuarr_convolution r = {.kind = GPUARR_WINDOW_MAX};
    if (gpuarr_is_complex(dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "%s: expected real numbers, not %s",
                                g->operation, gpuarr_dtypes[dtype].name);
    if (lay_out_pooling(g, images->node, &r) != GPUARR_OK)
        return NULL;
    const gpuarr *wide = gpuarr_as(images, gpuarr_window_dtype(dtype));
    const gpuarr *maxima = reordered(pool(r, reordered(wide, dtype)), dtype);

    /* A dilated window can miss every pixel, and then has the least value of the wider type. */
    if (!gpuarr_is_float(dtype) && gpuarr_dtypes[dtype].size < gpuarr_dtypes[GPUARR_I32].size)
        maxima = gpuarr_maximum(maxima, gpuarr_scalar_int(gpuarr_dtype_least(dtype)));
    return gpuarr_as(maxima, dtype);
}

gpuarr *gpuarr_max_pool2d(const gpuarr *images, const int64_t window[2], const int64_t stride[2],
                          const int64_t padding[2], const int64_t dilation[2], bool ceil_mode)
{
    const geometry g = {"max_pool2d", window, stride, padding, dilation, true, ceil_mode};
    gpuarr_scope *scope = gpuarr_compose_begin(g.operation, 1, &images);
    return scope ? gpuarr_compose_end(g.operation, scope, max_pool(&g, images)) : NULL;
}

/* How many of each window's taps count: a vector, or a scalar if all do. */
static const gpuarr *counts_along(gpuarr_context *ctx, const gpuarr_slide *s, bool counts_padding)
{
    const int64_t margin = counts_padding ? s->padding : 0;
    const int64_t last = (s->windows - 1) * s->stride - s->padding;
    if (s->padding == margin && last + s->taps <= s->pixels + margin)
        return gpuarr_scalar_int(s->taps);
    const gpuarr *first = gpuarr_arange_int(ctx, -s->padding, last + 1, s->stride, GPUARR_I64);
    const gpuarr *end = gpuarr_add(first, gpuarr_scalar_int(s->taps));
    return gpuarr_sub(gpuarr_minimum(end, gpuarr_scalar_int(s->pixels + margin)),
                      gpuarr_maximum(first, gpuarr_scalar_int(-margin)));
}

static bool covers_all(const gpuarr_slide *s)
{
    return s->windows == 1 && s->taps - s->padding >= s->pixels;
}

/* One window over a whole plane is a reduction, which is faster and more accurate. */
static const gpuarr *means_of(const gpuarr_convolution *r, const gpuarr *images,
                              const gpuarr *counts, gpuarr_dtype dtype)
{
    const gpuarr *wide = gpuarr_as(images, dtype);
    const gpuarr *sums = covers_all(&r->y) && covers_all(&r->x)
                             ? gpuarr_sum_axes(wide, 2, (const int[]){-2, -1}, true)
                             : pool(*r, wide);
    return gpuarr_div(sums, gpuarr_as(counts, dtype));
}

static const gpuarr *avg_pool(const geometry *g, const gpuarr *images, bool counts_padding)
{
    gpuarr_convolution r = {.kind = GPUARR_WINDOW_SUM};
    gpuarr_context *ctx = gpuarr_context_or_default(images->node->ctx);
    if (!ctx || lay_out_pooling(g, images->node, &r) != GPUARR_OK)
        return NULL;
    const gpuarr *counts = gpuarr_mul(
        gpuarr_reshape(counts_along(ctx, &r.y, counts_padding), 2, (const int64_t[]){-1, 1}),
        counts_along(ctx, &r.x, counts_padding));
    const gpuarr_dtype given = images->node->dtype;
    const gpuarr_dtype dtype = gpuarr_is_inexact(given) ? given : GPUARR_F64;
    const gpuarr_dtype working = gpuarr_window_dtype(gpuarr_part_dtype(dtype));
    if (gpuarr_is_complex(dtype))
        return gpuarr_complex(means_of(&r, gpuarr_real(images), counts, working),
                              means_of(&r, gpuarr_imag(images), counts, working));
    return gpuarr_as(means_of(&r, images, counts, working), dtype);
}

gpuarr *gpuarr_avg_pool2d(const gpuarr *images, const int64_t window[2], const int64_t stride[2],
                          const int64_t padding[2], bool ceil_mode, bool counts_padding)
{
    const geometry g = {"avg_pool2d", window, stride, padding, ones, true, ceil_mode};
    gpuarr_scope *scope = gpuarr_compose_begin(g.operation, 1, &images);
    return scope ? gpuarr_compose_end(g.operation, scope, avg_pool(&g, images, counts_padding))
                 : NULL;
}
