/* The size of a decomposition is that of the square system that takes as long to solve. */
#include "config.h"

#include "runtime/decompose_work.h"

#include <math.h>

#include "runtime/probe.h"

static gpuarr_status start(gpuarr_backend *backend, const gpuarr_work *work, void *const *inputs,
                           void *const *outputs)
{
    return backend->ops->decompose(backend, work->decomposition, inputs, outputs);
}

gpuarr_work gpuarr_work_of_decomposition(const gpuarr_decomposition *request,
                                         gpuarr_storage *const *inputs,
                                         gpuarr_storage *const output[1])
{
    const double side = cbrt(gpuarr_decomposition_effort(request));
    const bool is_complex = gpuarr_is_complex(request->dtype);
    gpuarr_work work = {
        .name = is_complex ? "a complex decomposition" : request->operation,
        .op_class = GPUARR_CLASS_LINALG,
        .size = llround(fmin(fmax(side * side, 1), 0x1p62)),
        .doubles = gpuarr_needs_doubles(request->dtype),
        .needs_host = request->method > GPUARR_METHOD_CHOLESKY || is_complex,
        .start = start,
        .decomposition = request,
        .input_count = 1 + gpuarr_method_takes_sides(request->method),
        .output_count = 1,
        .inputs = inputs,
        .outputs = output,
    };
#ifndef HAVE_LAPACKE
    work.needs_device = !work.needs_host;
#endif
    return work;
}

/* It is not checked, so it takes its full time on any data. */
void gpuarr_probe_linalg(gpuarr_probe *probe, int64_t size)
{
    const int64_t side = (int64_t)sqrt((double)size);
    probe->decomposition = (gpuarr_decomposition){.operation = "solve",
                                                  .method = GPUARR_METHOD_SOLVE,
                                                  .dtype = probe->dtype,
                                                  .count = 1,
                                                  .rows = side,
                                                  .columns = side,
                                                  .sides = 1};
    probe->work = gpuarr_work_of_decomposition(&probe->decomposition, NULL, NULL);
}
