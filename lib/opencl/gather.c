/* Placeholder. */
#include "opencl/routines.h"

gpuarr_status gpuarr_cl_gather(gpuarr_backend *backend, const struct gpuarr_indexing *request,
                               void *const *inputs, void *const *outputs)
{
    (void)backend;
    (void)request;
    (void)inputs;
    (void)outputs;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "gather: not available");
}
