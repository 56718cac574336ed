/* Convolving and correlating signals and images. All are brought to one form, a filter: a small
 * matrix of weights that slides over a larger one of pixels. A vector is a matrix of one row. */
#include <gpuarr.h>

#include "base/arith.h"
#include "graph/record.h"
#include "ops/windows.h"

enum {
    NARROW = 32 /* windows in a row, below which back ends would rather go along the columns */
};

const gpuarr *gpuarr_frame(const gpuarr *a, const int64_t before[2], const int64_t shape[2])
{
    if (!a)
        return NULL;
    int64_t start[2], stop[2], front[2], back[2];
    for (int axis = 0; axis < 2; axis++) {
        start[axis] = gpuarr_clamp(-before[axis], 0, a->node->shape[axis]);
        stop[axis] = gpuarr_clamp(shape[axis] - before[axis], start[axis], a->node->shape[axis]);
        front[axis] = gpuarr_clamp(before[axis], 0, shape[axis]);
        back[axis] = shape[axis] - front[axis] - (stop[axis] - start[axis]);
    }
    const gpuarr *kept = gpuarr_slice(a, 2, start, stop, (const int64_t[]){1, 1});
    return gpuarr_pad(kept, 2, front, back, GPUARR_PAD_CONSTANT);
}

static gpuarr_convolution request_for(const gpuarr *pixels, const gpuarr *weights,
                                      const gpuarr_filtering *how)
{
    const int64_t *extents = pixels->node->shape, *taps = weights->node->shape;
    return (gpuarr_convolution){
        .kind = GPUARR_WINDOW_FILTER,
        .images = 1,
        .channels = 1,
        .y = {extents[0], how->windows[0], taps[0], 1, 1, how->padding[0]},
        .x = {extents[1], how->windows[1], taps[1], 1, 1, how->padding[1]},
    };
}

/* The FFT gives only a draft, in which the routine mends what is not finite. */
static gpuarr *filter_routine(const gpuarr *pixels, const gpuarr *weights,
                              const gpuarr_filtering *how)
{
    gpuarr_convolution request = request_for(pixels, weights, how);
    request.is_reversed = !gpuarr_node_is_dense(weights->node);
    request.has_draft = how->method == GPUARR_CONVOLVE_FFT ||
                        (how->method == GPUARR_CONVOLVE_AUTO &&
                         gpuarr_is_float(pixels->node->dtype) && gpuarr_fft_repays(&request));
    const gpuarr *const inputs[] = {
        pixels, request.is_reversed ? gpuarr_flip(weights) : weights,
        request.has_draft ? gpuarr_filter_by_fft(&request, pixels, weights) : NULL};
    return gpuarr_windows_routine(request, inputs);
}

static const gpuarr *filter_primitive(const gpuarr *pixels, const gpuarr *weights,
                                      gpuarr_filtering how)
{
    if (!pixels || !weights)
        return NULL;
    const gpuarr_primitive primitive = {"filter", 2, (const gpuarr *[]){pixels, weights},
                                        .details = &how, .detail_bytes = sizeof how};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&primitive, filter_routine(pixels, weights, &how));
}

/* For no more weights than pixels. */
static const gpuarr *filter_in_order(const gpuarr *pixels, const gpuarr *weights,
                                     gpuarr_filtering how)
{
    if (!pixels || !weights)
        return NULL;
    const gpuarr_convolution r = request_for(pixels, weights, &how);

    /* A long filter is a reduction if nothing overhangs. Only a gradient's ever does. */
    if (gpuarr_filter_is_long(&r) &&
        (gpuarr_slide_overhangs(&r.y) || gpuarr_slide_overhangs(&r.x))) {
        const int64_t shape[] = {r.y.windows + r.y.taps - 1, r.x.windows + r.x.taps - 1};
        pixels = gpuarr_frame(pixels, how.padding, shape);
        how.padding[0] = how.padding[1] = 0;
    }
    if (gpuarr_filter_is_long(&r) || r.x.windows >= NARROW || r.y.windows < NARROW)
        return filter_primitive(pixels, weights, how);
    const gpuarr_filtering turned = {
        {r.x.windows, r.y.windows}, {r.x.padding, r.y.padding}, how.method};
    return gpuarr_transpose(
        filter_primitive(gpuarr_transpose(pixels), gpuarr_transpose(weights), turned));
}

/* The two change places if both are reversed. */
const gpuarr *gpuarr_filter(const gpuarr *pixels, const gpuarr *weights, gpuarr_filtering how)
{
    if (!pixels || !weights || weights->node->size <= pixels->node->size)
        return filter_in_order(pixels, weights, how);
    for (int axis = 0; axis < 2; axis++)
        how.padding[axis] += pixels->node->shape[axis] - weights->node->shape[axis];
    return filter_in_order(gpuarr_flip(weights), gpuarr_flip(pixels), how);
}

static const gpuarr *filter_parts(const gpuarr *pixels, const gpuarr *weights, const void *how)
{
    return gpuarr_filter(pixels, weights, *(const gpuarr_filtering *)how);
}

/* Weights are reversed last, so that a cast or a part of them is not copied again. */
static const gpuarr *convolve_parts(const gpuarr *pixels, const gpuarr *weights, const void *how)
{
    return filter_parts(pixels, gpuarr_flip(weights), how);
}

typedef struct function {
    const char *name;
    int rank;
    bool correlates;
} function;

/* Which results of the full mode there are along an axis with n pixels and m weights. For an even
 * number of those, each function has its own idea of the middle. */
static gpuarr_stretch results_of(const function *f, gpuarr_convolve_mode mode, int64_t n, int64_t m)
{
    const int64_t shorter = gpuarr_least(n, m), longer = gpuarr_most(n, m);
    if (mode == GPUARR_CONVOLVE_FULL)
        return (gpuarr_stretch){0, n + m - 1};
    if (mode == GPUARR_CONVOLVE_VALID)
        return (gpuarr_stretch){shorter - 1, longer};
    const int64_t first =
        f->rank == 2 ? (m - !f->correlates) / 2 : (shorter - !(f->correlates && m > n)) / 2;
    return (gpuarr_stretch){first, first + (f->rank == 2 ? n : longer)};
}

static gpuarr_status check_operands(const function *f, const gpuarr_node *a, const gpuarr_node *v,
                                    gpuarr_convolve_mode mode)
{
    const int least_rank = f->rank == 1 && !f->correlates ? 0 : f->rank;
    if (gpuarr_least(a->rank, v->rank) < least_rank || gpuarr_most(a->rank, v->rank) > f->rank)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: expected two %d-d arrays, not shapes %s and %s",
                           f->name, f->rank, GPUARR_SHAPE_OF(a), GPUARR_SHAPE_OF(v));
    if (a->size == 0 || v->size == 0)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: an operand is empty: the shapes are %s and %s",
                           f->name, GPUARR_SHAPE_OF(a), GPUARR_SHAPE_OF(v));
    if (f->rank == 2 && mode == GPUARR_CONVOLVE_VALID &&
        (a->shape[0] < v->shape[0] || a->shape[1] < v->shape[1]) &&
        (a->shape[0] > v->shape[0] || a->shape[1] > v->shape[1]))
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "%s: in the valid mode one array must lie within the other, but the "
                           "shapes are %s and %s",
                           f->name, GPUARR_SHAPE_OF(a), GPUARR_SHAPE_OF(v));
    GPUARR_TRY(gpuarr_check_shape(f->name, GPUARR_F64, a->rank, a->shape));
    return gpuarr_check_shape(f->name, GPUARR_F64, v->rank, v->shape);
}

static gpuarr_status check_choices(const function *f, gpuarr_dtype dtype, gpuarr_convolve_mode mode,
                                   gpuarr_convolve_method method)
{
    if ((unsigned)mode > GPUARR_CONVOLVE_VALID)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: there is no mode %d", f->name, (int)mode);
    if ((unsigned)method > GPUARR_CONVOLVE_FFT)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: there is no method %d", f->name,
                           (int)method);
    if (method == GPUARR_CONVOLVE_FFT && !gpuarr_is_inexact(dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE,
                           "%s: the FFT is not exact, so cast %s to a float first", f->name,
                           gpuarr_dtypes[dtype].name);
    return GPUARR_OK;
}

static const gpuarr *as_matrix(const gpuarr *a)
{
    return a->node->rank == 2 ? a : gpuarr_reshape(a, 2, (const int64_t[]){1, a->node->size});
}

static const gpuarr *steps(const function *f, const gpuarr *a, const gpuarr *v,
                           gpuarr_convolve_mode mode, gpuarr_convolve_method method)
{
    if (check_operands(f, a->node, v->node, mode) != GPUARR_OK ||
        check_choices(f, gpuarr_promote(a->node->dtype, v->node->dtype), mode, method) != GPUARR_OK)
        return NULL;
    const gpuarr *pixels = as_matrix(a), *weights = as_matrix(v);
    if (!pixels || !weights)
        return NULL;
    gpuarr_filtering how = {.method = method};
    for (int axis = 0; axis < 2; axis++) {
        const int64_t taps = weights->node->shape[axis];
        const gpuarr_stretch results = results_of(f, mode, pixels->node->shape[axis], taps);
        how.windows[axis] = results.end - results.first;
        how.padding[axis] = taps - 1 - results.first;
    }
    if (gpuarr_check_shape(f->name, GPUARR_F64, 2, how.windows) != GPUARR_OK)
        return NULL;
    if (f->correlates && gpuarr_is_complex(v->node->dtype))
        weights = gpuarr_conj(weights);
    const gpuarr *results =
        gpuarr_apply_bilinear(f->correlates ? filter_parts : convolve_parts, pixels, weights, &how);
    return f->rank == 1 ? gpuarr_flat(results) : results;
}

static gpuarr *apply(const function *f, const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                     gpuarr_convolve_method method)
{
    gpuarr_scope *scope = gpuarr_compose_begin(f->name, 2, (const gpuarr *[]){a, v});
    return scope ? gpuarr_compose_end(f->name, scope, steps(f, a, v, mode, method)) : NULL;
}

gpuarr *gpuarr_convolve(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                        gpuarr_convolve_method method)
{
    return apply(&(function){"convolve", 1, false}, a, v, mode, method);
}

gpuarr *gpuarr_correlate(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                         gpuarr_convolve_method method)
{
    return apply(&(function){"correlate", 1, true}, a, v, mode, method);
}

gpuarr *gpuarr_convolve2d(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                          gpuarr_convolve_method method)
{
    return apply(&(function){"convolve2d", 2, false}, a, v, mode, method);
}

gpuarr *gpuarr_correlate2d(const gpuarr *a, const gpuarr *v, gpuarr_convolve_mode mode,
                           gpuarr_convolve_method method)
{
    return apply(&(function){"correlate2d", 2, true}, a, v, mode, method);
}
