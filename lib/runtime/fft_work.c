/* The size of a transform counts real numbers, so a complex element is two. */
#include "config.h"

#include "runtime/fft_work.h"

#include "base/arith.h"
#include "runtime/probe.h"

enum {
    SHORT_PROBE = 32,
    LONG_PROBE = 1024
};

static gpuarr_status start(gpuarr_backend *backend, const gpuarr_work *work, void *const *inputs,
                           void *const *outputs)
{
    return backend->ops->fft(backend, work->details, inputs, outputs);
}

gpuarr_work gpuarr_work_of_transform(const gpuarr_transform *request,
                                     gpuarr_storage *const input[1],
                                     gpuarr_storage *const output[1])
{
    const int64_t points = request->outer * request->length * request->inner;
    return (gpuarr_work){
        .name = "fft",
        .op_class = GPUARR_CLASS_FFT,
        .size = gpuarr_transform_is_real(request->kind) ? points : 2 * points,
        .doubles = gpuarr_needs_doubles(request->dtype),
#ifndef HAVE_VKFFT
        .needs_host = true,
#endif
        .start = start,
        .details = request,
        .input_count = 1,
        .output_count = 1,
        .inputs = input,
        .outputs = output,
    };
}

/* A device builds kernels for each length, so sizes are batches of the few that there are. */
void gpuarr_probe_fft(gpuarr_probe *probe, int64_t size)
{
    const int64_t length = size >= 2 * LONG_PROBE    ? LONG_PROBE
                           : size >= 2 * SHORT_PROBE ? SHORT_PROBE
                                                     : 2;
    probe->transform = (gpuarr_transform){.dtype = probe->dtype,
                                          .outer = gpuarr_most(size / (2 * length), 1),
                                          .length = length,
                                          .inner = 1,
                                          .scale = 1};
    probe->work = gpuarr_work_of_transform(&probe->transform, NULL, NULL);
}
