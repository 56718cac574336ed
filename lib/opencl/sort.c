/* Placeholder. */
#include "opencl/routines.h"

gpuarr_status gpuarr_cl_sort(gpuarr_backend *backend, const struct gpuarr_sorting *request,
                             void *const *inputs, void *const *outputs)
{
    (void)backend;
    (void)request;
    (void)inputs;
    (void)outputs;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "sort: not available");
}
