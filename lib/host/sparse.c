#include "host/routines.h"

gpuarr_status gpuarr_host_sparse(gpuarr_backend *backend,
                                 const struct gpuarr_sparse_product *request, void *const *inputs,
                                 void *const *outputs)
{
    (void)backend, (void)request, (void)inputs, (void)outputs;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "sparse: not implemented");
}
