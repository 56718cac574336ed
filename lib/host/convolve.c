#include "host/routines.h"

gpuarr_status gpuarr_host_convolve(gpuarr_backend *backend,
                                   const struct gpuarr_convolution *request, void *const *inputs,
                                   void *const *outputs)
{
    (void)backend, (void)request, (void)inputs, (void)outputs;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "convolve: not implemented");
}
