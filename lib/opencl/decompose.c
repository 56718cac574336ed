#include "opencl/routines.h"

gpuarr_status gpuarr_cl_decompose(gpuarr_backend *backend,
                                  const struct gpuarr_decomposition *request, void *const *inputs,
                                  void *const *outputs)
{
    (void)backend, (void)request, (void)inputs, (void)outputs;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "decompose: not implemented");
}
