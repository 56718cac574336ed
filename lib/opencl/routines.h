/* The entries of the OpenCL back end's gpuarr_backend_ops that compute. One that fails has left its
 * inputs as they were, and may be called again. */
#ifndef GPUARR_OPENCL_ROUTINES_H
#define GPUARR_OPENCL_ROUTINES_H

#include "ir/backend.h"

gpuarr_status gpuarr_cl_run(gpuarr_backend *backend, const gpuarr_program *program,
                            void *const *inputs, void *const *outputs);

gpuarr_status gpuarr_cl_matmul(gpuarr_backend *backend, const gpuarr_product *product,
                               void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_scan(gpuarr_backend *backend, const struct gpuarr_scan *request,
                             void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_compact(gpuarr_backend *backend, const struct gpuarr_compaction *request,
                                void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_sort(gpuarr_backend *backend, const struct gpuarr_sorting *request,
                             void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_search(gpuarr_backend *backend, const struct gpuarr_search *request,
                               void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_gather(gpuarr_backend *backend, const struct gpuarr_indexing *request,
                               void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_scatter(gpuarr_backend *backend, const struct gpuarr_indexing *request,
                                void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_mosaic(gpuarr_backend *backend, const struct gpuarr_mosaic *request,
                               void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_fft(gpuarr_backend *backend, const struct gpuarr_transform *request,
                            void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_convolve(gpuarr_backend *backend, const struct gpuarr_convolution *request,
                                 void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_cl_decompose(gpuarr_backend *backend,
                                  const struct gpuarr_decomposition *request, void *const *inputs,
                                  void *const *outputs);
gpuarr_status gpuarr_cl_sparse(gpuarr_backend *backend, const struct gpuarr_sparse_product *request,
                               void *const *inputs, void *const *outputs);

#endif
