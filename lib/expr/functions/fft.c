/* The functions of the language that come from numpy.fft. */
#include <gpuarr.h>

#include "expr/functions/arguments.h"

#define ONE_AXIS "a, n: int = None, axis: int = -1, norm: any = None"
#define AXES "a, s: shape = None, axes: axes = None, norm: any = None"
#define FREQUENCIES "n: int, d: number = 1.0, *, dtype: dtype = None"
#define SHIFT "x, axes: axes = None"

typedef gpuarr *(*transform)(const gpuarr *a, int naxes, const int *axes, const int64_t *lengths,
                             gpuarr_fft_norm norm);

/* -1 and an error if there is no such norm. */
static int norm_of(const gpuarr_call *call)
{
    static const char *const norms[] = {"backward", "ortho", "forward", NULL};
    return gpuarr_choose(call, 3, "norm", norms);
}

/* A length that was written out must not pass for GPUARR_NONE. */
static int64_t written(int64_t length)
{
    return length == GPUARR_NONE ? length + 1 : length;
}

static gpuarr_term along_one(const gpuarr_call *call,
                             gpuarr *(*along)(const gpuarr *, int, int64_t, gpuarr_fft_norm))
{
    const gpuarr_call_argument *args = call->args;
    const int norm = norm_of(call);
    if (norm < 0)
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(along(args[0].array, gpuarr_one_axis(&args[2]),
                                   args[1].none ? GPUARR_NONE : written(args[1].integer),
                                   (gpuarr_fft_norm)norm));
}

/* Without `axes`, these are the last `count`. In `s`, -1 stands for the extent of the axis. */
static gpuarr_term along_several(const gpuarr_call *call, transform along, int count)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_call_argument *s = &call->args[1], *listed = &call->args[2];
    count = listed->none ? count : listed->count;
    if (!s->none && s->count != count)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "%s: there are %d lengths for %d axes",
                                call->function->name, s->count, count);
    int axes[GPUARR_MAX_DIMS];
    int64_t lengths[GPUARR_MAX_DIMS];
    for (int i = 0; i < count; i++) {
        int axis = axes[i] = listed->none ? i - count : listed->axes[i];
        if (gpuarr_check_axis(call->function->name, a->node, &axis) != GPUARR_OK)
            return GPUARR_FAILED_TERM;
        lengths[i] = s->none             ? GPUARR_NONE
                     : s->shape[i] == -1 ? gpuarr_shape(a)[axis]
                                         : written(s->shape[i]);
    }
    const int norm = norm_of(call);
    if (norm < 0)
        return GPUARR_FAILED_TERM;
    return gpuarr_array_term(
        gpuarr_named(call->function->name, along(a, count, axes, lengths, (gpuarr_fft_norm)norm)));
}

static gpuarr_term along_all(const gpuarr_call *call, transform along)
{
    const gpuarr_call_argument *s = &call->args[1];
    return along_several(call, along, s->none ? gpuarr_ndim(call->args[0].array) : s->count);
}

static gpuarr_term fft(const gpuarr_call *call)
{
    return along_one(call, gpuarr_fft_axis);
}

static gpuarr_term fft2(const gpuarr_call *call)
{
    return along_several(call, gpuarr_fftn_axes, 2);
}

static gpuarr_term fftn(const gpuarr_call *call)
{
    return along_all(call, gpuarr_fftn_axes);
}

static gpuarr_term ifft(const gpuarr_call *call)
{
    return along_one(call, gpuarr_ifft_axis);
}

static gpuarr_term ifft2(const gpuarr_call *call)
{
    return along_several(call, gpuarr_ifftn_axes, 2);
}

static gpuarr_term ifftn(const gpuarr_call *call)
{
    return along_all(call, gpuarr_ifftn_axes);
}

static gpuarr_term rfft(const gpuarr_call *call)
{
    return along_one(call, gpuarr_rfft_axis);
}

static gpuarr_term rfft2(const gpuarr_call *call)
{
    return along_several(call, gpuarr_rfftn_axes, 2);
}

static gpuarr_term rfftn(const gpuarr_call *call)
{
    return along_all(call, gpuarr_rfftn_axes);
}

static gpuarr_term irfft(const gpuarr_call *call)
{
    return along_one(call, gpuarr_irfft_axis);
}

static gpuarr_term irfft2(const gpuarr_call *call)
{
    return along_several(call, gpuarr_irfftn_axes, 2);
}

static gpuarr_term irfftn(const gpuarr_call *call)
{
    return along_all(call, gpuarr_irfftn_axes);
}

static gpuarr_term frequencies(const gpuarr_call *call,
                               gpuarr *(*make)(gpuarr_context *, int64_t, double, gpuarr_dtype))
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(make(call->work->ctx, args[0].integer, gpuarr_term_real(&args[1].term),
                                  gpuarr_dtype_or(&args[2], GPUARR_F64)));
}

static gpuarr_term fftfreq(const gpuarr_call *call)
{
    return frequencies(call, gpuarr_fftfreq);
}

static gpuarr_term rfftfreq(const gpuarr_call *call)
{
    return frequencies(call, gpuarr_rfftfreq);
}

static gpuarr_term fftshift(const gpuarr_call *call)
{
    const gpuarr *x = call->args[0].array;
    return gpuarr_array_term(gpuarr_fftshift_axes(x, GPUARR_AXES_OF(x, call->args[1])));
}

static gpuarr_term ifftshift(const gpuarr_call *call)
{
    const gpuarr *x = call->args[0].array;
    return gpuarr_array_term(gpuarr_ifftshift_axes(x, GPUARR_AXES_OF(x, call->args[1])));
}

const gpuarr_function gpuarr_fft_functions[] = {
    {"fft", ONE_AXIS, fft, {0}},
    {"fft2", AXES, fft2, {0}},
    {"fftn", AXES, fftn, {0}},
    {"ifft", ONE_AXIS, ifft, {0}},
    {"ifft2", AXES, ifft2, {0}},
    {"ifftn", AXES, ifftn, {0}},
    {"rfft", ONE_AXIS, rfft, {0}},
    {"rfft2", AXES, rfft2, {0}},
    {"rfftn", AXES, rfftn, {0}},
    {"irfft", ONE_AXIS, irfft, {0}},
    {"irfft2", AXES, irfft2, {0}},
    {"irfftn", AXES, irfftn, {0}},
    {"fftfreq", FREQUENCIES, fftfreq, {0}},
    {"rfftfreq", FREQUENCIES, rfftfreq, {0}},
    {"fftshift", SHIFT, fftshift, {0}},
    {"ifftshift", SHIFT, ifftshift, {0}},
    {0},
};
