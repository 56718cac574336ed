/* Takes on a device: one launch of kernels/gather.cl. */
#include "kernels/embedded.h"
#include "opencl/locate.h"
#include "opencl/routines.h"

static void render(gpuarr_text *text)
{
    gpuarr_text_put(text, gpuarr_gather_cl);
}

gpuarr_status gpuarr_cl_gather(gpuarr_backend *backend, const gpuarr_indexing *request,
                               void *const *inputs, void *const *outputs)
{
    const gpuarr_cl_indexing job = gpuarr_cl_indexing_of(backend, request, inputs);
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, inputs[GPUARR_INPUT_ARRAY]);
    gpuarr_cl_push_memory(&args, outputs[0]);
    return gpuarr_cl_launch_tasks(&job, (gpuarr_cl_pass){"gather", render, 0, 0}, &args,
                                  gpuarr_indexing_size(request));
}
