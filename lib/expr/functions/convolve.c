/* The functions of the language that convolve and pool. */
#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"

#define METHOD "*, method: any = 'auto'"
#define IMAGES \
    "in1, in2, mode: any = 'full', boundary: any = 'fill', fillvalue: operand = None, " METHOD
#define POOLING "input, kernel_size: shape, stride: shape = None, padding: shape = 0"

typedef gpuarr *(*convolver)(const gpuarr *, const gpuarr *, gpuarr_convolve_mode,
                             gpuarr_convolve_method);

static const char *const modes[] = {"full", "same", "valid", NULL};
static const char *const methods[] = {"auto", "direct", "fft", NULL};

static gpuarr_term of_signals(const gpuarr_call *call, convolver apply)
{
    const int mode = gpuarr_choose(call, 2, "mode", modes);
    const int method = mode < 0 ? -1 : gpuarr_choose(call, 3, "method", methods);
    if (method < 0)
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(apply(call->args[0].array, call->args[1].array,
                                   (gpuarr_convolve_mode)mode, (gpuarr_convolve_method)method));
}

static gpuarr_term convolve(const gpuarr_call *call)
{
    return of_signals(call, gpuarr_convolve);
}

static gpuarr_term correlate(const gpuarr_call *call)
{
    return of_signals(call, gpuarr_correlate);
}

/* The first array, with so much of its surroundings that the valid mode does what `mode` would. */
static gpuarr *surrounded(const gpuarr_call *call, int mode, gpuarr_pad_mode boundary,
                          bool correlates)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_node *v = call->args[1].array->node;
    int64_t before[2], after[2];
    for (int axis = 0; axis < 2; axis++) {
        const int64_t reach = v->shape[axis] - 1;
        after[axis] = mode == GPUARR_CONVOLVE_FULL ? reach : (reach + correlates) / 2;
        before[axis] = mode == GPUARR_CONVOLVE_FULL ? reach : reach - after[axis];
    }
    if (boundary != GPUARR_PAD_CONSTANT)
        return gpuarr_pad(a, 2, before, after, boundary);
    const gpuarr *fill = call->args[4].array;
    const gpuarr_dtype dtype = gpuarr_promote(a->node->dtype, v->dtype);
    if (gpuarr_is_complex(fill->node->dtype) && !gpuarr_is_complex(dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "%s: fillvalue: expected a real number for %s",
                                call->function->name, gpuarr_dtypes[dtype].name);
    return gpuarr_pad_constant(gpuarr_as(a, dtype), 2, before, after, fill);
}

static bool is_image(const gpuarr *a)
{
    return gpuarr_ndim(a) == 2 && gpuarr_size(a) > 0;
}

static gpuarr_term of_images(const gpuarr_call *call, convolver apply)
{
    static const char *const boundaries[] = {"fill", "wrap", "symm", NULL};
    static const gpuarr_pad_mode paddings[] = {GPUARR_PAD_CONSTANT, GPUARR_PAD_WRAP,
                                               GPUARR_PAD_SYMMETRIC};
    int mode = gpuarr_choose(call, 2, "mode", modes);
    const int boundary = mode < 0 ? -1 : gpuarr_choose(call, 3, "boundary", boundaries);
    const int method = boundary < 0 ? -1 : gpuarr_choose(call, 5, "method", methods);
    if (method < 0)
        return GPUARR_FAILED_TERM;
    const gpuarr *a = call->args[0].array, *v = call->args[1].array;
    const bool has_surroundings = paddings[boundary] != GPUARR_PAD_CONSTANT || !call->args[4].none;
    if (has_surroundings && mode != GPUARR_CONVOLVE_VALID && is_image(a) && is_image(v)) {
        a = gpuarr_named(call->function->name,
                         surrounded(call, mode, paddings[boundary], apply == gpuarr_correlate2d));
        mode = GPUARR_CONVOLVE_VALID;
    }
    return gpuarr_array_term(
        apply(a, v, (gpuarr_convolve_mode)mode, (gpuarr_convolve_method)method));
}

static gpuarr_term convolve2d(const gpuarr_call *call)
{
    return of_images(call, gpuarr_convolve2d);
}

static gpuarr_term correlate2d(const gpuarr_call *call)
{
    return of_images(call, gpuarr_correlate2d);
}

/* One number for both axes, or one for each. False and an error if the argument is neither. */
static bool read_pair(const gpuarr_call *call, const gpuarr_call_argument *arg, const char *name,
                      int64_t pair[2])
{
    if (arg->count < 1 || arg->count > 2) {
        gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "%s: %s: expected one or two integers, not %d",
                         call->function->name, name, arg->count);
        return false;
    }
    pair[0] = arg->shape[0];
    pair[1] = arg->shape[arg->count - 1];
    return true;
}

/* The padding of conv2d, which may be a word too. */
static bool read_padding(const gpuarr_call *call, int index, int64_t pair[2])
{
    const gpuarr_term *term = &call->args[index].term;
    if (term->kind == GPUARR_TERM_STRING) {
        const int word =
            gpuarr_choose(call, index, "padding", (const char *const[]){"valid", "same", NULL});
        pair[0] = pair[1] = word == 0 ? 0 : GPUARR_PADDING_SAME;
        return word >= 0;
    }
    const bool is_sequence = gpuarr_term_is_sequence(term);
    gpuarr_call_argument numbers = {.count = is_sequence ? term->count : 1};
    for (int i = 0; i < numbers.count && i < 2; i++)
        if (gpuarr_to_int64(is_sequence ? &term->items[i] : term, INT32_MAX, &numbers.shape[i]) !=
            GPUARR_OK) {
            gpuarr_set_error(gpuarr_failure(), "conv2d: padding: %s", gpuarr_last_error());
            return false;
        }
    return read_pair(call, &numbers, "padding", pair);
}

static gpuarr *with_bias(const gpuarr *results, const gpuarr *bias)
{
    const int64_t filters = results->node->shape[results->node->rank - 3];
    if (gpuarr_ndim(bias) != 1 || gpuarr_size(bias) != filters)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "conv2d: bias: expected shape %s, not %s",
                                gpuarr_shape_text(1, &filters).text, GPUARR_SHAPE_OF(bias->node));
    return gpuarr_add(results, gpuarr_reshape(bias, 3, (const int64_t[]){filters, 1, 1}));
}

static gpuarr_term conv2d(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    int64_t stride[2], padding[2], dilation[2];
    if (!read_pair(call, &args[3], "stride", stride) || !read_padding(call, 4, padding) ||
        !read_pair(call, &args[5], "dilation", dilation))
        return GPUARR_FAILED_TERM;
    gpuarr *results =
        gpuarr_conv2d(args[0].array, args[1].array, stride, padding, dilation, args[6].integer);
    return gpuarr_array_term(!results || args[2].none ? results
                                                      : with_bias(results, args[2].array));
}

typedef struct pooling {
    int64_t window[2], stride[2], padding[2];
} pooling;

static bool read_pooling(const gpuarr_call *call, pooling *p)
{
    const gpuarr_call_argument *args = call->args;
    return read_pair(call, &args[1], "kernel_size", p->window) &&
           read_pair(call, &args[args[2].none ? 1 : 2], "stride", p->stride) &&
           read_pair(call, &args[3], "padding", p->padding);
}

static gpuarr_term max_pool2d(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    pooling p;
    int64_t dilation[2];
    if (!read_pooling(call, &p) || !read_pair(call, &args[4], "dilation", dilation))
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(
        gpuarr_max_pool2d(args[0].array, p.window, p.stride, p.padding, dilation, args[5].truth));
}

static gpuarr_term avg_pool2d(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    pooling p;
    if (!read_pooling(call, &p))
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(gpuarr_avg_pool2d(args[0].array, p.window, p.stride, p.padding,
                                               args[4].truth, args[5].truth));
}

const gpuarr_function gpuarr_convolve_functions[] = {
    {"convolve", "a, v, mode: any = 'full', " METHOD, convolve, {0}},
    {"correlate", "a, v, mode: any = 'valid', " METHOD, correlate, {0}},
    {"convolve2d", IMAGES, convolve2d, {0}},
    {"correlate2d", IMAGES, correlate2d, {0}},
    {"conv2d",
     "input, weight, bias = None, stride: shape = 1, padding: any = 0, dilation: shape = 1, "
     "groups: int = 1",
     conv2d,
     {0}},
    {"max_pool2d", POOLING ", dilation: shape = 1, ceil_mode: bool = False", max_pool2d, {0}},
    {"avg_pool2d",
     POOLING ", ceil_mode: bool = False, count_include_pad: bool = True",
     avg_pool2d,
     {0}},
    {0},
};
