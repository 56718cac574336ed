/* The size of a convolution is the pixels of the image that takes as long to filter with 7 by 7
 * weights. */
#include "runtime/convolve_work.h"

#include <math.h>

#include "base/arith.h"
#include "runtime/probe.h"

static gpuarr_convolution typical_filter(gpuarr_dtype dtype, int64_t side)
{
    const int64_t taps = gpuarr_least(side, 7);
    const gpuarr_slide slide = {side, side, taps, 1, 1, taps / 2};
    return (gpuarr_convolution){
        GPUARR_WINDOW_FILTER, dtype,      .images = 1,       .channels = 1,
        .y = slide,           .x = slide, .row_pitch = side, .plane_pitch = side * side};
}

static int64_t size_of(const gpuarr_convolution *request)
{
    const gpuarr_convolution typical = typical_filter(request->dtype, 8);
    const double each = gpuarr_convolution_cost(&typical) / (double)gpuarr_windows_of(&typical);
    return llround(ceil(fmin(gpuarr_convolution_cost(request) / each, 0x1p62)));
}

static gpuarr_status start_convolution(gpuarr_backend *backend, const gpuarr_work *work,
                                       void *const *inputs, void *const *outputs)
{
    const gpuarr_convolution *request = work->details;
    if (request->kind != GPUARR_WINDOW_FILTER || request->has_draft ||
        !gpuarr_filter_is_long(request) || gpuarr_slide_overhangs(&request->y) ||
        gpuarr_slide_overhangs(&request->x))
        return backend->ops->convolve(backend, request, inputs, outputs);
    gpuarr_program program;
    gpuarr_filter_as_program(request, &program);
    return backend->ops->run(backend, &program, inputs, outputs);
}

gpuarr_work gpuarr_work_of_convolution(const gpuarr_convolution *request,
                                       gpuarr_storage *const *inputs,
                                       gpuarr_storage *const output[1])
{
    static const char *const names[] = {
        [GPUARR_WINDOW_SUM] = "avg_pool2d",    [GPUARR_WINDOW_WEIGHTED] = "conv2d",
        [GPUARR_WINDOW_CHOSEN] = "max_pool2d", [GPUARR_WINDOW_COLUMNS] = "conv2d",
        [GPUARR_WINDOW_MAX] = "max_pool2d",    [GPUARR_WINDOW_CHOICE] = "max_pool2d",
        [GPUARR_WINDOW_FILTER] = "convolve",   [GPUARR_WINDOW_LAYER] = "conv2d",
        [GPUARR_WINDOW_WEIGHTS] = "conv2d",
    };
    return (gpuarr_work){
        .name = names[request->kind],
        .op_class = GPUARR_CLASS_CONV,
        .size = size_of(request),
        .doubles = gpuarr_needs_doubles(request->dtype),
        .start = start_convolution,
        .details = request,
        .input_count = gpuarr_convolution_inputs(request),
        .output_count = 1,
        .inputs = inputs,
        .outputs = output,
    };
}

void gpuarr_probe_conv(gpuarr_probe *probe, int64_t size)
{
    probe->convolution = typical_filter(probe->dtype, (int64_t)sqrt((double)size));
    probe->work = gpuarr_work_of_convolution(&probe->convolution, NULL, NULL);
}
